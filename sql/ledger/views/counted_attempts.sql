-- One row per row of the ledger that counts: a routed or forwarded job's attempts count once. Each reader narrows by
-- time in its own way.
select attempts.* replace (coalesce(node_jobs.dag_path, attempts.dag_path) as dag_path)
from internal.attempts
anti join internal.job_pairs on attempts.global_job_id = job_pairs.uncounted_id
left join internal.node_jobs using (job_key)
