-- The rows of the table that `every_job` names, less the jobs that use no slot. Each gains its batch (a name for a
-- group of similar jobs), the memory that it is known to have needed, and whether it is held for its use of cores.
create macro with_batch(every_job) as table
    select
        own.* exclude (hold_code, hold_reason),
        batch_of(batch_name, executable) as batch,
        -- A job that failed within seconds never reached its real size.
        wall_seconds is not null and (is_success or coalesce(last_seconds, wall_seconds) >= thresholds.quick_seconds)
            as is_telling,
        -- Look at the wording, because code 34 is used for any resource and a policy's hold reason is free text.
        (hold_reason ilike '%memory%' or (hold_code = 34 and hold_reason ilike '%disk%' is not true)) is true
            as was_held_for_memory,
        greatest(
            -- The request counts only if the job was killed or is still held. A released job's may have been raised.
            case when is_killed or (is_held and was_held_for_memory) then request_memory_mb end,
            case when is_killed or was_held_for_memory or wall_seconds is null then memory_usage_mb end,
            case
                when was_held_for_memory
                    then list_max(regexp_extract_all(hold_reason, '(?i)\b(\d{1,9}) ?(?:megabytes|mi?b)', 1)::bigint[])
            end
        ) as needed_memory_mb,
        (is_held and regexp_matches(hold_reason, '(?i)\b(cpus?|cores?)\b')) is true as is_held_for_cores
    from query_table(every_job) as own
    cross join internal.thresholds
    where holds_a_slot(universe)
