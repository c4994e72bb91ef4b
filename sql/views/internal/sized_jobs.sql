-- One row per job that held a slot, with the size of that slot and the length of its last attempt.
select
    global_job_id,
    owner,
    accounting_group,
    executable,
    batch_name,
    site,
    ended_at,
    last_started_at,
    cpu_seconds,
    request_memory_mb,
    memory_usage_mb,
    is_memory_request_derived,
    gpus_usage,
    wall_seconds,
    committed_seconds,
    coalesce(exit_code = 0, false) as is_success,
    coalesce(allocated_cpus, request_cpus, 1) as cores,
    coalesce(allocated_memory_mb, case when not is_memory_request_derived then request_memory_mb end) as memory_mb,
    coalesce(allocated_gpus, request_gpus, 0) as gpus,
    least(
        wall_seconds,
        coalesce(last_wall_seconds, case when starts > 1 then seconds_between(last_started_at, ended_at) end)
    ) as last_seconds
from counted_jobs
-- These run on the access point, in no slot.
where wall_seconds > 0 and coalesce(universe not in ('scheduler', 'local'), true)
