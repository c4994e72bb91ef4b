-- One row per ad of a finished or queued job, with the columns that link a routed or forwarded copy to its original.
-- write: view
select
    global_job_id, cluster_id, proc_id, owner, submitted_at, started_at, submitter_job_id, routed_from, routed_to,
    true as has_ended
from internal.job_records
union all
select
    global_job_id, cluster_id, proc_id, owner, submitted_at, started_at, submitter_job_id, routed_from, routed_to, false
from internal.queue_records
