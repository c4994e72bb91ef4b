-- Attempts that went wrong.
select schedd, cluster_id, proc_id, attempt, owner, site, execute_host, ended_at, outcome, exit_code, reason
from job_attempts
where outcome in ('failed', 'evicted', 'held') and holds_a_slot(universe)
order by all
