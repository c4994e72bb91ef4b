-- Adds what each job's ads and events say to the rows of the table that `troubles` names: what it requested and used,
-- and where, how long and how often it ran. with_remedy lists the columns that the table needs.
-- If its hold or removal reason does not say what went wrong, but an event just before does, that event's message
-- becomes `reason`, and the first stays in own_reason.
create macro with_story(troubles) as table
    with wanted as materialized (
        select *, row_number() over () as trouble from query_table(troubles)
    ),

    -- Find the rows by rowid first. Otherwise DuckDB would read the wide columns of nearly every row. The join on the
    -- cluster alone lets it skip most of a table, and the second leaves out the cluster's other jobs.
    ads as (
        select
            global_job_id, hold_code, hold_subcode, memory_usage_mb, request_memory_mb, disk_usage_kb, request_disk_kb,
            usage.hold_policy, usage.last_exit_code, usage.last_exit_signal, usage.time_request,
            request_cpus, cpus_usage, starts, execute_host, site, workflow, submitted_at,
            coalesce(
                last_wall_seconds,
                case when usage.last_status_code = 2 then seconds_between(last_started_at, ended_at) end
            ) as ran_seconds,
            coalesce(is_removed_while_held or epoch(ended_at) - epoch(last_started_at) < ran_seconds + 60, false)
                as was_running,
            timestamptz 'infinity' as seen_at
        from internal.job_records
        where
            rowid in (
                select found.rowid from internal.job_records as found
                semi join wanted using (cluster_id)
                semi join wanted as same_job using (global_job_id)
            )
        union all by name
        select
            global_job_id, hold_code, hold_subcode, memory_usage_mb, request_memory_mb, disk_usage_kb, request_disk_kb,
            usage.hold_policy, usage.last_exit_code, usage.last_exit_signal, usage.time_request,
            request_cpus, usage.cpus_usage, starts, execute_host, site, workflow, submitted_at,
            case
                when status <> 'held' then null
                when usage.last_status_code = 1 then usage.last_wall_seconds
                else seconds_between(last_started_at, status_changed_at)
            end as ran_seconds,
            case when status = 'held' then last_started_at is not null and coalesce(usage.last_status_code, 0) <> 1 end
                as was_running,
            snapshot_at as seen_at
        from internal.queue_records
        semi join wanted using (cluster_id)
        semi join wanted as same_job using (global_job_id)
    ),

    latest_ads as (
        select * from ads
        qualify row_number() over (partition by global_job_id order by seen_at desc) = 1
    ),

    job_events as (
        select
            job_key, event_number, event_at, memory_usage_mb, hold_subcode, execute_host, message, is_repeat,
            resource_named(resources, 'cpus') as cpus,
            resource_named(resources, 'memory') as memory,
            resource_named(resources, 'disk') as disk
        from internal.event_copies
        where rowid in (
            select found.rowid from internal.event_copies as found
            semi join wanted using (cluster_id, job_key)
        )
    ),

    logged as (
        select
            job_key,
            greatest(max(memory_usage_mb), nullif(max(struct_extract(memory, 'used')), 0)) as memory_usage_mb,
            arg_max(struct_extract(memory, 'requested'), event_at) as request_memory_mb,
            max(struct_extract(disk, 'used')) as disk_usage_kb,
            arg_max(struct_extract(disk, 'requested'), event_at) as request_disk_kb,
            max(struct_extract(cpus, 'used')) as cpus_usage,
            arg_max(struct_extract(cpus, 'requested'), event_at) as request_cpus,
            count(*) filter (where event_number = 1 and not is_repeat) as starts,
            arg_max(execute_host, event_at) as execute_host,
            -- Events 7 and 21 are errors of the shadow and the starter; 4 and 24 are an eviction and a lost connection.
            arg_max({ 'message': message, 'logged_at': event_at }, event_at)
            filter (where event_number in (7, 21) and message is not null) as last_error,
            arg_max(message, event_at) filter (where event_number in (4, 7, 21, 24)) as last_interruption,
            arg_max(hold_subcode, event_at) filter (where event_number = 12) as hold_subcode,
            min(event_at) as first_event_at,
            max(event_at) filter (where event_number = 1) as started_at,
            max(event_at) filter (where event_number = 12) as held_at,
            min(event_at) filter (where event_number = 9) as removed_at,
            max(event_at) filter (where event_number in (4, 5, 7, 13, 24)) as left_slot_at
        from job_events
        group by job_key
    ),

    joined as (
        select
            wanted.* exclude (hold_code, reason),
            wanted.reason as own_reason,
            greatest(latest_ads.starts, logged.starts) as starts,
            coalesce(latest_ads.execute_host, logged.execute_host) as last_host,
            epoch(coalesce(latest_ads.submitted_at, logged.first_event_at))::bigint // 3600 as submit_hour,
            latest_ads.site as last_site,
            latest_ads.workflow as last_workflow,
            coalesce(latest_ads.cpus_usage, logged.cpus_usage) as used_cpus,
            coalesce(latest_ads.request_cpus, logged.request_cpus) as asked_cpus,
            nullif(split_part(latest_ads.time_request, '=', 1), '') as time_attribute,
            try_cast(split_part(latest_ads.time_request, '=', 2) as double) as time_value,
            case when wanted.cause = 'held' then coalesce(wanted.hold_code, latest_ads.hold_code) end as hold_code,
            case when wanted.cause = 'held' then coalesce(logged.hold_subcode, latest_ads.hold_subcode) end
                as hold_subcode,
            coalesce(latest_ads.hold_policy, wanted.written_policy) as hold_policy,
            -- A job that was held as it exited, by its own policy or a failed output transfer, has that exit in its ad.
            case when latest_ads.hold_code in (3, 12, 13) then latest_ads.last_exit_code end as last_exit_code,
            case
                when latest_ads.hold_code in (12, 13) and latest_ads.last_exit_code is null
                    then latest_ads.last_exit_signal
            end as last_exit_signal,
            case when wanted.cause = 'held' then logged.held_at else logged.removed_at end as logged_stop_at,
            case
                when logged_stop_at is null then latest_ads.was_running
                when logged.started_at is null then false
                -- The job was running unless it had left its slot over a minute earlier. The margin is needed because a
                -- hold or removal itself logs an eviction.
                else (logged.left_slot_at between logged.started_at and logged_stop_at - interval 1 minute) is not true
            end as was_running,
            coalesce(
                seconds_between(
                    logged.started_at, case when was_running then logged_stop_at else logged.left_slot_at end
                ),
                latest_ads.ran_seconds
            ) as last_run_seconds,
            case
                when wanted.cause = 'restarts' then logged.last_interruption
                when wanted.cause not in ('held', 'removed') then null
                when
                    regexp_matches(
                        wanted.reason, '(?i)Num\w+Starts|RunCount|restart|too many (?:starts|attempts|tries)'
                    )
                    then logged.last_interruption
                when
                    (wanted.reason is null or regexp_matches(wanted.reason, 'via condor_(?:hold|rm)|Python-initiated'))
                    and logged.last_error.logged_at >= greatest(logged_stop_at - interval 1 minute, logged.started_at)
                    then logged.last_error.message
            end as earlier_reason,
            greatest(latest_ads.memory_usage_mb, logged.memory_usage_mb) as measured_memory_mb,
            greatest(latest_ads.disk_usage_kb, logged.disk_usage_kb) / 1024 as measured_disk_mb,
            greatest(latest_ads.request_memory_mb, logged.request_memory_mb) as requested_memory_mb,
            greatest(latest_ads.request_disk_kb, logged.request_disk_kb) / 1024 as requested_disk_mb
        from wanted
        left join latest_ads using (global_job_id)
        left join logged using (job_key)
    )

    select
        * replace (case when earlier_reason is null then hold_code end as hold_code),
        hold_code as own_hold_code,
        coalesce(earlier_reason, own_reason) as reason
    from joined
