-- Attempts that started.
select schedd, cluster_id, proc_id, attempt, owner, site, pending_seconds, started_at::date as day from job_attempts
where pending_seconds is not null and holds_a_slot(universe)
