-- One row per file or daemon that has records from the future, and one with no path for all other records. Each has
-- the time of its newest record.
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

-- There may be millions of streams, so these two steps carry only numbers.
ends as (
    select stream, max(dated_at) as last_at from records
    group by stream
),

future_streams as materialized (
    select
        streams.stream,
        -- The clocks of two machines may differ by a few minutes.
        epoch(coalesce(ingest_runs.ended_at, streams.modified_at)) + 300 as last_possible
    from internal.streams
    inner join ends using (stream)
    left join internal.ingest_runs using (run)
    where epoch(ends.last_at) > last_possible
),

judged as (
    select streams.path, records.dated_at, future_streams.last_possible, epoch(dated_at) > last_possible as is_future
    from records
    inner join future_streams using (stream)
    inner join internal.streams using (stream)
)

select
    path,
    max(dated_at) filter (where not is_future) as newest_at,
    count(*) filter (where is_future) as future_records,
    to_timestamp(min(last_possible) filter (where is_future) - 300) as future_read_at
from judged
group by path
union all
select null, max(dated_at), 0, null from records
anti join future_streams using (stream)
