-- One row per day, batch of similar jobs and request. It sums up the jobs that ended on that day, for the advice on
-- requests.
-- write: kept by day
-- dated by: day
-- days from: job_records.ended_at
-- column request_memory_mb: NULL if the request is missing, or is a formula over the job's own use.
-- column is_telling: Whether these jobs reached their real size. They did not if they failed within seconds.
-- column is_parallel: Whether these jobs ran on several hosts. Their CPU time covers only one of them.
-- column timed_jobs: Jobs whose last attempt has a CPU time, and lasted long enough for that to mean something.
-- column timed_seconds: The length of those attempts.
-- column timed_cpu_seconds: Their CPU time.
-- column timed_core_seconds: Their length times their cores: those of the request, or of the slot if it had more.
with measured as (
    select
        *,
        case when not is_memory_request_derived then request_memory_mb end as asked_memory_mb,
        -- A job that ends before it is first measured reports 0.
        nullif(memory_usage_mb, 0) as used_memory_mb,
        -- A formula's value at the job's end is not what it asked for at its start. The size of its slot shows that.
        coalesce(asked_memory_mb, allocated_memory_mb) - used_memory_mb as spare_memory_mb,
        -- The CPU time covers only the last attempt. If it is 0 with no memory reading, the job was never measured.
        last_seconds >= 60 and (cpu_seconds > 0 or (cpu_seconds = 0 and memory_usage_mb > 0)) as is_timed
    from internal.ended_batch_jobs
)

select
    ended_at::date as day,
    owner,
    accounting_group,
    batch,
    asked_memory_mb as request_memory_mb,
    request_cpus,
    is_telling is true as is_telling,
    (universe in ('parallel', 'mpi')) is true as is_parallel,
    count(*) as jobs,
    sum(wall_seconds) as wall_seconds,
    count(used_memory_mb) as measured_jobs,
    max(used_memory_mb) as peak_memory_mb,
    max(needed_memory_mb) as needed_memory_mb,
    sum(case when spare_memory_mb < 0 then 0 else spare_memory_mb end * wall_seconds) as wasted_mb_seconds,
    count(*) filter (where is_timed) as timed_jobs,
    sum(last_seconds) filter (where is_timed) as timed_seconds,
    sum(cpu_seconds) filter (where is_timed) as timed_cpu_seconds,
    sum(greatest(request_cpus, allocated_cpus) * last_seconds) filter (where is_timed) as timed_core_seconds,
    max(cpu_seconds / last_seconds) filter (where is_timed) as peak_busy_cores,
    bool_or(is_timed and is_success) as has_timed_success,
    bool_or(is_held_for_cores) as is_held_for_cores
from measured
group by all
