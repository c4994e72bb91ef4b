-- One row per day and account, one per day and label, and one per day and site, with the jobs that ended on that day
-- and all of their hours. An account is an owner, accounting user, group and project.
-- A label is a group, else an owner.
-- write: kept by day
-- dated by: day
-- days from: attempts.job_ended_at
-- column parts: Rows of job_waste.
-- column worst_jobs: The three jobs that wasted the most.
with ended as (
    select
        *,
        ended_at::date as day,
        coalesce(accounting_group, owner, 'unknown') as label,
        idle_core_hours + evicted_core_hours + failed_core_hours as wasted
    from internal.job_waste
)

select
    day, owner, acct_user, accounting_group as acct_group, project, label, site,
    grouping(owner) = 0 as is_by_account,
    grouping(site) = 0 as is_by_site,
    count(distinct hash(global_job_id, schedd, cluster_id, proc_id)) as jobs,
    count(*) as parts,
    max({ 'wasted': wasted, 'cluster_id': cluster_id, 'proc_id': proc_id }, 3) as worst_jobs,
    sum(columns('_hours$'))
from ended
group by grouping sets ((day, owner, acct_user, accounting_group, project), (day, label), (day, site))
