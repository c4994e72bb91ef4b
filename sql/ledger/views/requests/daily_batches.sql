-- One row per day, batch of similar jobs and memory request. It sums up the jobs that ended on that day, for
-- memory_suggestions.
-- write: kept by day
-- dated by: day
-- days from: job_records.ended_at
-- column is_sample: Whether these jobs can be used to judge the request. They cannot if they failed within seconds, or
--   if the request is missing or was derived from their usage.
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
