-- Days that a history covers. If no job is known to have run or ended on such a day, then none did.
-- layout: own
with streams_read as (
    select stream, min(schedd) as schedd, min(ended_at) as first_at, max(ended_at) as last_at from internal.job_records
    where
        ended_at >= getvariable('since')::timestamptz - interval 30 day
        and (getvariable('schedd') is null or schedd = getvariable('schedd')::varchar)
    group by stream
),

-- A file has all that ended between its first and its last record, but a file between two others may be missing. Each
-- answer of a schedd goes on where the one before it stopped.
histories as materialized (
    select
        streams.path, streams_read.schedd, min(streams_read.first_at) as first_at, max(streams_read.last_at) as last_at
    from streams_read
    inner join internal.streams using (stream)
    group by streams.path, streams_read.schedd, case when streams.path like '/%' then stream end
),

readings as (
    select source_checks.source, max(ingest_runs.ended_at) as read_at from internal.source_checks
    inner join internal.ingest_runs using (run)
    where source_checks.error is null
    group by source_checks.source
),

doubts as materialized (
    select code, path, first_seen_at from internal.ingest_issues
    where
        resolved_at is null and code in (
            'history_gap', 'file_truncated', 'lake_damaged', 'history_stopped', 'no_remote_history', 'file_unreadable'
        )
),

busy as (
    select distinct snapshot_at::date as day from internal.queue_records
    where in_period(snapshot_at) and is_running(status) and holds_a_slot(universe)
),

covered as (
    select path, first_at::date + unnest(range(last_at::date - first_at::date + 1))::integer as day from histories
    union all
    -- After the end of a history, a snapshot of the queue shows that the schedd was still being watched. If another
    -- history follows, one between them may be missing, so the snapshots must also show that nothing was running.
    select histories.path, seen.snapshot_at::date as day
    from (
        select *, last_at = max(last_at) over (partition by schedd) as is_latest from histories
    ) as histories
    inner join internal.snapshot_times as seen
        on histories.schedd = seen.schedd and histories.last_at < seen.snapshot_at
    inner join readings on starts_with(histories.path, readings.source) and seen.snapshot_at <= readings.read_at
    anti join doubts on histories.path = doubts.path
    where
        in_period(seen.snapshot_at) and not seen.is_stray and not seen.is_retirement
        and (histories.is_latest or seen.snapshot_at::date not in (select busy.day from busy))
        and not exists (
            select 1 from histories as later
            where
                later.schedd = histories.schedd and later.last_at > histories.last_at
                and later.first_at < seen.snapshot_at
        )
)

select distinct day from covered
where
    is_day_in_period(day)
    -- It is not known when the records that a gap lost were written, only that it was before the gap was found.
    and not exists (
        select 1 from doubts
        where
            (
                doubts.code = 'lake_damaged'
                or (doubts.path = covered.path and doubts.code in ('history_gap', 'file_truncated'))
            )
            and (doubts.first_seen_at::date < covered.day) is not true
    )
order by day
