-- One row per day on which jobs ended, batch and memory request: what memory_suggestions needs of those jobs.
-- write: kept by day
-- dated by: day
-- days from: job_records.ended_at
-- column is_sample: Whether the jobs show how much of their request they use.
select
    ended_at::date as day,
    owner,
    accounting_group,
    batch,
    request_memory_mb,
    (is_telling and not is_memory_request_derived and request_memory_mb is not null) is true as is_sample,
    count(*) as jobs,
    count(memory_usage_mb) as measured_jobs,
    max(memory_usage_mb) as peak_memory_mb,
    max(needed_memory_mb) as needed_memory_mb,
    sum(wall_seconds) as wall_seconds
from internal.ended_batch_jobs
group by all
