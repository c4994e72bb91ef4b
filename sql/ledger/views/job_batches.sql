-- One row per job that held a slot and has left the queue, with the batch in which the advice on requests counts it.
-- public: yes
-- column request_memory_mb: What it asked for, in MiB. NULL if that is missing, or is a formula over its own use.
-- column is_judged: Whether it succeeded or ran long enough to reach its real size, so that requests are judged by it.
with ended as ( -- noqa: ST03
    select
        *,
        coalesce(
            nullif(last_wall_seconds, 0),
            case when starts > 1 then seconds_between(last_started_at, ended_at) else wall_seconds end
        ) as attempt_seconds,
        least(wall_seconds, attempt_seconds) as last_seconds,
        (exit_outcome(exit_code, exit_signal, success_exit_code) = 'succeeded') is true as is_success,
        false as is_killed,
        false as is_held
    from internal.counted_jobs
    where wall_seconds > 0
)

select
    global_job_id, schedd, cluster_id, proc_id, owner, accounting_group, batch, universe, ended_at, request_cpus,
    case when not is_memory_request_derived then request_memory_mb end as request_memory_mb,
    memory_usage_mb, wall_seconds, cpu_seconds,
    is_telling is true as is_judged
from with_batch('ended')
