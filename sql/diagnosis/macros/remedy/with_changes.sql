-- Adds two main columns to the output of with_other_jobs, which `with_cause` names, for jobs that ran into a limit.
-- `figures` is a sentence on what the job used and was allowed. `changes` lists the settings to change, each as [submit
-- command, its new value, attribute of the job's ad, its new value].
create macro with_changes(with_cause) as table
    with sized as (
        select
            *,
            case
                when fault in ('memory', 'killed_at_memory', 'said_memory', 'too_much_memory') then 'memory'
                when fault = 'disk' then 'disk'
            end as resource,
            case when resource = 'disk' then used_disk_mb else used_memory_mb end as used_mb,
            case when resource = 'disk' then asked_disk_mb else asked_memory_mb end as asked_mb,
            case when resource = 'disk' then written_disk_mb else written_memory_mb end as written_mb,
            limited = fault and fault in ('memory', 'disk') and not is_of_request as is_fixed_size,
            case when fault in ('memory', 'disk', 'time') and limited = fault and not is_scaled then fixed_limit end
            / case when regexp_matches(larger, '(?i)Size|Disk') then 1024 else 1 end as policy_limit,
            case
                when fault = 'said_memory'
                    then
                        size_kb(regexp_extract(words.headline, '(?i)allocate\D{1,20}([\d.]+ ?[mgt]i?b)', 1), 'm') / 1024
            end as refused_mb,
            -- Suggest a generous size, since a job that was stopped at its limit may need far more than it had used.
            case
                when resource is null then null
                when fault = 'too_much_memory' then ceil(1.25 * used_mb / 32) * 32
                when is_fixed_size
                    then
                        ceil(
                            greatest(1.25 * used_mb, case when used_mb is null then 2 else 1.5 end * policy_limit) / 128
                        )
                        * 128
                else
                    ceil(
                        greatest(
                            1.25 * used_mb, case when used_mb > 1.1 * asked_mb then 1.5 else 2 end * asked_mb,
                            1.25 * (refused_mb + coalesce(used_mb, 0))
                        ) / 128
                    )
                    * 128
            end::bigint as new_mb,
            -- The limit of allowed_job_duration is written as [D+][HH:]MM:SS.
            regexp_extract(
                reason, 'duration of +(?:(\d{1,5})\+)?(?:(\d\d?):)?(\d\d?):(\d\d)', ['d', 'h', 'm', 's']
            ) as duration,
            coalesce(try_cast(duration['d'] as bigint), 0) * 86400
            + coalesce(try_cast(duration['h'] as bigint), 0) * 3600
            + try_cast(duration['m'] as bigint) * 60 + try_cast(duration['s'] as bigint) as allowed_seconds,
            -- The ad's own request for time was the limit, unless the job was stopped well before that.
            requested_seconds > 0 and code not in (46, 47) and policy_limit is null
            and (ran_seconds < 0.9 * requested_seconds) is not true as is_limit_in_ad,
            case
                when fault = 'time'
                    then coalesce(
                        allowed_seconds, policy_limit, case when is_limit_in_ad then requested_seconds end,
                        case when ran_its_stated_time then stated_seconds end
                    )
            end as limit_seconds,
            coalesce(limit_seconds, ran_seconds) as had_seconds,
            try_cast(had_seconds + greatest(had_seconds, 600) as bigint) as new_seconds,
            -- The policy may compare with an attribute that the job sets itself, perhaps times a number. Find its name.
            regexp_extract(
                bound,
                '(?i)^[ (]*(?:(\d{1,5}) *\* *)?(?:my\.)?([a-z_]\w*)(?: *\* *(\d{1,5}))?[ )]*$',
                ['a', 'name', 'b']
            ) as named_limit,
            case own_policy when 'PeriodicHold' then 'periodic_hold' when 'PeriodicRemove' then 'periodic_remove' end
                as policy_command
        from query_table(with_cause)
    ),

    changed as (
        select
            *,
            case
                when fault = 'time' then case when is_scaled then 2 * fixed_limit else new_seconds end
                when not is_scaled then new_mb * case when regexp_matches(larger, '(?i)Size|Disk') then 1024 else 1 end
            end as new_limit,
            replace(policy, term, literal['before'] || try_cast(new_limit as bigint) || literal['after']) as new_policy,
            ceil(
                new_seconds / coalesce(nullif(try_cast(named_limit['a'] || named_limit['b'] as integer), 0), 1)
            )::bigint
                as new_named_limit,
            try_cast(ceil(new_seconds * time_value / requested_seconds) as bigint) as new_time_value,
            try_cast(greatest(ceil(used_cpus - 0.1), asked_cpus + 1) as bigint) as new_cpus,
            list_filter([
                case
                    when is_fixed_size and (own_policy is null or new_mb <= asked_mb) then null
                    when fault = 'too_much_memory' and new_mb >= asked_mb then null
                    when resource = 'memory' then ['request_memory', new_mb || 'MB', 'RequestMemory', new_mb::varchar]
                    when
                        resource = 'disk'
                        then ['request_disk', new_mb || 'MB', 'RequestDisk', (new_mb * 1024)::varchar]
                    when fault = 'cpus' and used_cpus > asked_cpus
                        then ['request_cpus', new_cpus::varchar, 'RequestCpus', new_cpus::varchar]
                    when fault <> 'time' then null
                    when code = 46
                        then ['allowed_job_duration', new_seconds::varchar, 'AllowedJobDuration', new_seconds::varchar]
                    when code = 47
                        then
                            [
                                'allowed_execute_duration',
                                new_seconds::varchar,
                                'AllowedExecuteDuration',
                                new_seconds::varchar
                            ]
                    when limited = 'time' and named_limit['name'] <> '' and not is_scaled and coalesce(code, 0) <> 21
                        then [
                            '+' || named_limit['name'], new_named_limit::varchar, named_limit['name'],
                            new_named_limit::varchar
                        ]
                    when is_limit_in_ad
                        then ['+' || time_attribute, new_time_value::varchar, time_attribute, new_time_value::varchar]
                end,
                case
                    when
                        limited = fault and fixed_limit > 0 and policy_command is not null
                        and (is_fixed_size or fault = 'time')
                        then [policy_command, new_policy, own_policy, new_policy]
                end
            ], lambda change: change[2] is not null) as changes
        from sized
    )

    select
        *,
        case
            when fault = 'time'
                then concat(
                    'It ran for ' || duration_text(ran_seconds) || '. ',
                    'The limit is ' || duration_text(limit_seconds) || '. ',
                    'How long it needs is not known.'
                )
            when fault = 'cpus' then format('It kept {:.1f} cores busy, and asked for {:g}.', used_cpus, asked_cpus)
            when resource is null then null
            when used_mb is not null and coalesce(policy_limit, asked_mb) is not null
                then format(
                    'It was {} {:,} MiB of {:,} MiB.',
                    case
                        when used_mb > coalesce(policy_limit, asked_mb) then 'stopped after using' else
                            'last seen to use'
                    end,
                    ceil(used_mb)::bigint, ceil(coalesce(policy_limit, asked_mb))::bigint
                )
            when used_mb is not null then format('It was last seen to use {:,} MiB.', ceil(used_mb)::bigint)
            else concat(
                format(
                    '{} {:,} MiB. ',
                    case
                        when
                            coalesce(
                                policy_limit,
                                case when resource = 'disk' then recorded_disk_mb else recorded_memory_mb end
                            ) is null
                            then 'Its submit description asks for'
                        else 'It had'
                    end,
                    ceil(coalesce(policy_limit, asked_mb))::bigint
                ),
                'What it used is not in the files that were read.'
            )
        end as figures,
        coalesce(
            len(changes) = 1 and changes[1][1] like 'request%' and not is_queued
            and case when fault = 'too_much_memory' then written_mb <= new_mb else written_mb >= new_mb end,
            false
        ) as is_changed_already
    from changed
