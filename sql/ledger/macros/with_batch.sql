-- The jobs of the table `every_job` that hold a slot, each with its batch and what it shows of that batch's needs.
create macro with_batch(every_job) as table
    select
        own.* exclude (hold_code, hold_reason),
        -- DAGMan names a batch after the DAG and its own cluster, and the nodes of one DAG are not alike.
        case
            when batch_name is null or regexp_matches(batch_name, '\+\d+$') then parse_filename(executable)
            else batch_name
        end as batch,
        -- A job that failed within seconds never reached its real size.
        wall_seconds is not null and (is_success or coalesce(last_seconds, wall_seconds) >= thresholds.quick_seconds)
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
    from query_table(every_job) as own
    cross join internal.thresholds
    where holds_a_slot(universe)
