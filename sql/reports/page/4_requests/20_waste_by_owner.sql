-- Where the core-hours of ended jobs went, by group, else owner.
-- layout: own
select
    coalesce(accounting_group, owner, 'unknown') as label,
    round(sum(columns('_core_hours')), 3),
    max_by(concat(cluster_id, '.', proc_id), (allocated_core_hours - useful_core_hours, cluster_id, proc_id), 3)
        as example_jobs
from job_waste
group by label
order by allocated_core_hours desc, label asc
