-- One row per job that held a slot and has left the queue, with its batch.
with ended as ( -- noqa: ST03
    select
        owner, accounting_group, batch_name, executable, universe, request_cpus, request_memory_mb, memory_usage_mb,
        is_memory_request_derived, hold_code, hold_reason, wall_seconds, cpu_seconds, allocated_cpus,
        allocated_memory_mb,
        least(
            wall_seconds,
            coalesce(
                nullif(last_wall_seconds, 0),
                case when starts > 1 then seconds_between(last_started_at, ended_at) else wall_seconds end
            )
        ) as last_seconds,
        (exit_outcome(exit_code, exit_signal, success_exit_code) = 'succeeded') is true as is_success,
        -- The kernel ends a job that is out of memory with signal 9, which a shell reports as 137.
        (exit_signal = 9 or exit_code = 137) is true as is_killed,
        is_removed_while_held as is_held,
        ended_at
    from internal.counted_jobs
    where wall_seconds > 0
)

select * from with_batch('ended')
