-- One row per job that held a slot, finished or still queued, with its batch and what it shows of that batch's needs.
with every_job as (
    select
        owner, accounting_group, batch_name, executable, universe, request_cpus, request_memory_mb, memory_usage_mb,
        is_memory_request_derived, hold_code, hold_reason, wall_seconds, cpu_seconds,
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
        ended_at,
        false as is_queued
    from counted_jobs
    where wall_seconds > 0
    union all by name
    select
        owner, accounting_group, batch_name, executable, universe, request_cpus, request_memory_mb, memory_usage_mb,
        is_memory_request_derived, hold_code, hold_reason, false as is_success, false as is_killed,
        status = 'held' as is_held, true as is_queued
    from internal.counted_queue
    where started_at is not null or status = 'held'
)

select
    every_job.* exclude (hold_code, hold_reason),
    -- DAGMan names a batch after the DAG and its own cluster, and the nodes of one DAG are not alike.
    case
        when batch_name is null or regexp_matches(batch_name, '\+\d+$') then parse_filename(executable)
        else batch_name
    end as batch,
    -- A job that failed within seconds never reached its real size.
    wall_seconds is not null and (is_success or coalesce(last_seconds, wall_seconds) >= state.quick_seconds)
        as is_telling,
    -- Code 34 is for any resource, and a policy's reason is free text.
    (hold_reason ilike '%memory%' or (hold_code = 34 and hold_reason ilike '%disk%' is not true)) is true
        as was_held_for_memory,
    greatest(
        -- A job that was released may since have been given a larger request.
        case when is_killed or (is_held and was_held_for_memory) then request_memory_mb end,
        case when is_killed or was_held_for_memory or wall_seconds is null then memory_usage_mb end,
        case
            when was_held_for_memory
                then list_max(regexp_extract_all(hold_reason, '(?i)\b(\d{1,9}) ?(?:megabytes|mi?b)', 1)::bigint[])
        end
    ) as needed_memory_mb,
    (is_held and regexp_matches(hold_reason, '(?i)\b(cpus?|cores?)\b')) is true as is_held_for_cores
from every_job
cross join internal.state
where holds_a_slot(universe)
