-- Ended jobs.
select
    schedd, cluster_id, proc_id, global_job_id, owner, coalesce(accounting_group, owner, 'unknown') as label,
    sum(columns('_core_hours'))
from job_waste
group by all
