-- One row per schedd and day that its history covers, from `since_at` to the variable `until`. If no job is known to
-- have ended on such a day, then none did.
create macro covered_days(since_at) as table
    with streams_read as (
        select stream, min(schedd) as schedd, min(ended_at) as first_at, max(ended_at) as last_at, count(*) as jobs
        from internal.job_records
        where
            ended_at >= since_at - interval 30 day
            and (getvariable('schedd') is null or schedd = getvariable('schedd')::varchar)
        group by stream
    ),

    -- A file has all that ended between its first and its last record, but a file between two others may be missing.
    -- Each answer of a schedd goes on where the one before it stopped.
    histories as materialized (
        select
            streams.path, streams_read.schedd,
            min(streams_read.first_at) as first_at, max(streams_read.last_at) as last_at,
            sum(streams_read.jobs) as jobs
        from streams_read
        inner join internal.streams using (stream)
        group by streams.path, streams_read.schedd, case when local_path(streams.path) like '/%' then stream end
    ),

    -- A file is probably missing where the pause between two is twenty times the usual one between their jobs.
    pauses as (
        select
            schedd,
            max(last_at) over (in_order rows between unbounded preceding and 1 preceding) as from_at,
            first_at as until_at,
            ratio(seconds_between(first_at, last_at), jobs - 1) as own_seconds,
            lag(ratio(seconds_between(first_at, last_at), jobs - 1)) over in_order as earlier_seconds
        from histories
        window in_order as (partition by schedd order by first_at, last_at)
    ),

    holes as (
        select schedd, from_at::date as first_day, until_at::date as last_day from pauses
        where
            seconds_between(from_at, until_at) > 20 * greatest(own_seconds, earlier_seconds)
            and seconds_between(from_at, until_at) > 6 * 3600
    ),

    spanned as (
        select path, schedd, first_at::date + unnest(range(last_at::date - first_at::date + 1))::integer as day
        from histories
    ),

    readings as (
        select source_checks.source, max(coalesce(source_checks.as_of, ingest_runs.ended_at)) as read_at
        from internal.source_checks
        inner join internal.ingest_runs using (run)
        where source_checks.error is null
        group by source_checks.source
    ),

    -- What a gap lost was written after all that earlier runs had read from there, and before the gap was found.
    doubts as materialized (
        select issues.code, issues.path, issues.first_seen_at, max(streams_read.last_at) as sound_until
        from internal.ingest_issues as issues
        left join internal.streams on issues.path = streams.path and issues.run > streams.run
        left join streams_read on streams.stream = streams_read.stream
        where
            issues.resolved_at is null and issues.code in (
                'history_gap', 'file_truncated', 'lake_damaged', 'history_stopped', 'no_remote_history',
                'file_unreadable'
            )
        group by issues.code, issues.path, issues.first_seen_at
    ),

    busy as (
        select distinct snapshot_at::date as day from internal.queue_records
        where snapshot_at >= since_at and is_running(status) and holds_a_slot(universe)
    ),

    covered as (
        select spanned.* from spanned
        anti join holes on spanned.schedd = holes.schedd and spanned.day between holes.first_day and holes.last_day
        union all
        -- After the end of a history, a snapshot of the queue shows that the schedd was still being watched. If another
        -- history follows, one between them may be missing, so the snapshots must also show that nothing was running.
        select histories.path, histories.schedd, seen.snapshot_at::date as day
        from (
            select *, last_at = max(last_at) over (partition by schedd) as is_latest from histories
        ) as histories
        inner join internal.snapshot_times as seen
            on histories.schedd = seen.schedd and histories.last_at < seen.snapshot_at
        inner join readings on starts_with(histories.path, readings.source) and seen.snapshot_at <= readings.read_at
        anti join doubts on histories.path = doubts.path
        where
            seen.snapshot_at >= since_at and not seen.is_stray and not seen.is_retirement
            and (histories.is_latest or seen.snapshot_at::date not in (select busy.day from busy))
            and not exists (
                select 1 from histories as later
                where
                    later.schedd = histories.schedd and later.last_at > histories.last_at
                    and later.first_at < seen.snapshot_at
            )
    )

    select distinct schedd, day from covered
    where
        day >= since_at::date and (day > getvariable('until')::timestamptz::date) is not true
        and not exists (
            select 1 from doubts
            where
                (
                    doubts.code = 'lake_damaged' or (
                        doubts.path = covered.path and doubts.code in ('history_gap', 'file_truncated')
                        and (covered.day < doubts.sound_until::date) is not true
                    )
                )
                and (doubts.first_seen_at::date < covered.day) is not true
        )
