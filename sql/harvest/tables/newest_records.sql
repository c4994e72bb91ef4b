-- One row per file or daemon, with the time of its newest record and the number of its records from the future.
-- A record is from the future if it is dated over five minutes after the last harvest that added to its stream. Such
-- records do not count for newest_at.
-- write: replace all
with records as not materialized (
    select stream, ended_at as dated_at from internal.job_records
    union all
    select stream, ended_at from internal.run_records
    union all
    select stream, event_at from internal.event_copies
    union all
    select stream, last_line_at from internal.dagman_executions
    union all
    select stream, sampled_at from internal.capacity_parts
    union all
    select stream, snapshot_at from internal.snapshot_times
    where not is_retirement
    union all
    select stream, modified_at from internal.streams
    where form in ('machines', 'sample')
),

read_streams as (
    select
        streams.stream,
        streams.path,
        -- The clocks of two machines may differ by a few minutes.
        epoch(coalesce(ingest_runs.ended_at, streams.modified_at)) + 300 as last_possible
    from internal.streams
    left join internal.ingest_runs using (run)
),

ends as materialized (
    select read_streams.*, last_records.last_at, epoch(last_records.last_at) > read_streams.last_possible as has_future
    from (
        select stream, max(dated_at) as last_at from records
        group by stream
    ) as last_records
    inner join read_streams using (stream)
),

-- For speed, single records are checked only in the few streams whose newest record is from the future.
judged as (
    select path, last_at as dated_at, false as is_future, last_possible from ends
    where has_future is not true
    union all
    select ends.path, records.dated_at, epoch(records.dated_at) > ends.last_possible, ends.last_possible
    from records
    inner join ends using (stream)
    where ends.has_future
)

select
    path,
    max(dated_at) filter (where not is_future) as newest_at,
    count(*) filter (where is_future) as future_records,
    to_timestamp(min(last_possible) filter (where is_future) - 300) as future_read_at
from judged
group by path
