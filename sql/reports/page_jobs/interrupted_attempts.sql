-- Evicted or held attempts.
select schedd, cluster_id, proc_id, attempt, owner, execute_host as host, ended_at, outcome, reason from job_attempts
where outcome in ('evicted', 'held') and holds_a_slot(universe)
