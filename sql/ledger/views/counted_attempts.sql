-- One row per row of attempts, except that a routed or forwarded job is counted only once. It is not filtered by time,
-- because the views that read it filter by different times.
select attempts.* replace (coalesce(node_jobs.dag_path, attempts.dag_path) as dag_path)
from internal.attempts
anti join internal.job_pairs on attempts.job = hash(job_pairs.uncounted_id)
left join internal.node_jobs using (job_key)
