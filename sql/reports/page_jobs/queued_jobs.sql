-- Queued jobs.
select
    schedd, cluster_id, proc_id, owner, site, workflow,
    case when status = 'idle' then 'pending' when status in ('running', 'removed', 'held') then status else 'other' end
        as section
from queued_jobs
union all
select schedd, cluster_id, proc_id, owner, site, workflow, alert as section from overview_alerts
where alert in ('long_running', 'restarted')
