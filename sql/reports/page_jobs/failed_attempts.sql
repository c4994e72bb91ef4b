-- Failed attempts.
select
    schedd, cluster_id, proc_id, attempt, owner, coalesce(site, 'unknown') as site, execute_host as host, ended_at,
    exit_code, exit_signal
from job_attempts
where outcome = 'failed' and holds_a_slot(universe)
