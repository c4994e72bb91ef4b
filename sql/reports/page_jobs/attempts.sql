-- Attempts in a slot.
select
    schedd, cluster_id, proc_id, attempt, owner, acct_group, site, execute_host, started_at, pending_seconds,
    run_seconds, core_hours, outcome
from job_attempts
where holds_a_slot(universe)
order by all
