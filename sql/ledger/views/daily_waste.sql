-- One row per day and account, and one per day and site, with the jobs that ended on that day and all of their hours.
-- An account is an owner, accounting user, group and project.
-- write: kept by day
-- dated by: day
-- days from: attempts.job_ended_at
with ended as (
    select *, ended_at::date as day from internal.job_waste
)

select
    day, owner, acct_user, accounting_group as acct_group, project, site,
    grouping(site) = 0 as is_by_site,
    count(distinct hash(global_job_id, schedd, cluster_id, proc_id)) as jobs,
    sum(columns('_hours$'))
from ended
group by grouping sets ((day, owner, acct_user, accounting_group, project), (day, site))
