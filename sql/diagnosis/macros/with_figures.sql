-- Adds what each job requested and used to the rows of the table that `troubles` names. The figures come from the job's
-- ads, its events, and the text of its hold or removal reason. with_remedy lists the columns that the table needs.
create macro with_figures(troubles) as table
    with wanted as materialized (
        select *, row_number() over () as trouble from query_table(troubles)
    ),

    -- Find the rows by rowid first. Otherwise DuckDB would read the wide columns of nearly every row.
    ads as (
        select
            global_job_id, hold_code, hold_subcode, memory_usage_mb, request_memory_mb, disk_usage_kb, request_disk_kb,
            usage.hold_policy, usage.last_exit_code, usage.last_exit_signal,
            last_wall_seconds as ran_seconds,
            coalesce(is_removed_while_held or epoch(ended_at) - epoch(last_started_at) < last_wall_seconds + 60, false)
                as was_running,
            timestamptz 'infinity' as seen_at
        from internal.job_records
        where
            rowid in (
                select found.rowid from internal.job_records as found
                semi join wanted using (cluster_id)
            )
        union all by name
        select
            global_job_id, hold_code, hold_subcode, memory_usage_mb, request_memory_mb, disk_usage_kb, request_disk_kb,
            usage.hold_policy, usage.last_exit_code, usage.last_exit_signal,
            case when status = 'held' then seconds_between(last_started_at, status_changed_at) end as ran_seconds,
            case when status = 'held' then last_started_at is not null end as was_running,
            snapshot_at as seen_at
        from internal.queue_records
        semi join wanted using (cluster_id)
    ),

    latest_ads as (
        select * from ads
        qualify row_number() over (partition by global_job_id order by seen_at desc) = 1
    ),

    job_events as (
        select
            job_key, event_number, event_at, memory_usage_mb, hold_subcode,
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
            arg_max(hold_subcode, event_at) filter (where event_number = 12) as hold_subcode,
            max(event_at) filter (where event_number = 1) as started_at,
            max(event_at) filter (where event_number = 12) as held_at,
            min(event_at) filter (where event_number = 9) as removed_at,
            max(event_at) filter (where event_number in (4, 5, 7, 13, 24)) as left_slot_at
        from job_events
        group by job_key
    ),

    joined as (
        select
            wanted.* exclude (hold_code),
            case when wanted.cause = 'held' then coalesce(wanted.hold_code, latest_ads.hold_code) end as hold_code,
            case when wanted.cause = 'held' then coalesce(logged.hold_subcode, latest_ads.hold_subcode) end
                as hold_subcode,
            coalesce(latest_ads.hold_policy, wanted.written_policy) as hold_policy,
            -- A job that was held as it exited, by its own policy or a failed output transfer, has that exit in its ad.
            case when latest_ads.hold_code in (3, 12) then latest_ads.last_exit_code end as last_exit_code,
            case
                when latest_ads.hold_code = 12 and latest_ads.last_exit_code is null then latest_ads.last_exit_signal
            end
                as last_exit_signal,
            case when wanted.cause = 'held' then logged.held_at else logged.removed_at end as logged_stop_at,
            case
                when logged_stop_at is null then latest_ads.was_running
                when logged.started_at is null then false
                -- The job was running unless it had left its slot over a minute earlier. The margin is needed because a
                -- hold or removal itself logs an eviction.
                else (logged.left_slot_at between logged.started_at and logged_stop_at - interval 1 minute) is not true
            end as was_running,
            coalesce(seconds_between(logged.started_at, logged_stop_at), latest_ads.ran_seconds) as last_run_seconds,
            -- Use a size from the reason's text only if it has a unit, and the reason names memory or disk but not
            -- both.
            wanted.reason ilike '%memory%' and wanted.reason not ilike '%disk%' as is_of_memory,
            wanted.reason ilike '%disk%' and wanted.reason not ilike '%memory%' as is_of_disk,
            size_kb(regexp_extract(
                wanted.reason, '(?i)\b(?:usage|used|using)(?: of| was| is)?[ :(=]+([\d.]+ ?[kmgt]\w+)', 1
            ), 'k') / 1024 as stated_use_mb,
            size_kb(regexp_extract(
                wanted.reason,
                '(?i)(?:limit|request\w*|allocated)(?: of| was| memory| disk)?[ :(=]+([\d.]+ ?[kmgt]\w+)',
                1
            ), 'k') / 1024 as stated_limit_mb,
            coalesce(
                case when is_of_memory then nullif(stated_use_mb, 0) end,
                greatest(latest_ads.memory_usage_mb, logged.memory_usage_mb)
            ) as used_memory_mb,
            coalesce(
                case when is_of_disk then stated_use_mb end,
                greatest(latest_ads.disk_usage_kb, logged.disk_usage_kb) / 1024
            ) as used_disk_mb,
            greatest(
                latest_ads.request_memory_mb, logged.request_memory_mb, case when is_of_memory then stated_limit_mb end
            ) as recorded_memory_mb,
            greatest(
                latest_ads.request_disk_kb / 1024, logged.request_disk_kb / 1024,
                case when is_of_disk then stated_limit_mb end
            ) as recorded_disk_mb,
            size_kb(wanted.written_memory, 'm') / 1024 as written_memory_mb,
            size_kb(wanted.written_disk, 'k') / 1024 as written_disk_mb
        from wanted
        left join latest_ads using (global_job_id)
        left join logged using (job_key)
    )

    select
        *,
        case when was_running then last_run_seconds end as ran_seconds,
        -- Prefer the recorded request, because the owner may have edited the submit file since the job ran.
        coalesce(recorded_memory_mb, written_memory_mb) as asked_memory_mb,
        coalesce(recorded_disk_mb, written_disk_mb) as asked_disk_mb
    from joined
