-- Attempts.
select schedd, cluster_id, proc_id, attempt, owner, coalesce(site, 'unknown') as site, pending_seconds, run_seconds
from job_attempts
where universe is distinct from 'scheduler'
