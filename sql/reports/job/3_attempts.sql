-- Attempts.
-- layout: own
select
    attempt, execute_host as host, site, outcome, pending_seconds, run_seconds, run_cpu_seconds as cpu_seconds,
    row_number() over (order by attempt desc) as row_rank
from job_attempts
where is_chosen_job($job, global_job_id, schedd, cluster_id, proc_id)
order by attempt
