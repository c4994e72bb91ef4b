-- One row per stream that has records from the future, and one for all other records, with the time of the newest.
-- A record is from the future if it is dated over five minutes after the last harvest that added to its stream. Such
-- records do not count for newest_at.
-- write: replace all
-- read back: stream bigint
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

-- There may be millions of streams. Only those that this load adds to can have got records from the future.
suspects as materialized (
    select
        streams.stream,
        streams.path,
        -- The clocks of two machines may differ by a few minutes.
        epoch(coalesce(ingest_runs.ended_at, streams.modified_at)) + 300 as last_possible
    from internal.streams
    left join internal.ingest_runs using (run)
    where
        streams.run > coalesce((select state.loaded_before from internal.state), 0)
        or streams.stream in (select earlier.stream from internal.newest_records as earlier)
),

ends as (
    select stream, max(dated_at) as last_at from records
    semi join suspects using (stream)
    group by stream
),

future_streams as materialized (
    select suspects.* from suspects
    inner join ends using (stream)
    where epoch(ends.last_at) > suspects.last_possible
),

judged as (
    select future_streams.*, records.dated_at, epoch(records.dated_at) > future_streams.last_possible as is_future
    from records
    inner join future_streams using (stream)
)

select
    stream,
    path,
    max(dated_at) filter (where not is_future) as newest_at,
    count(*) filter (where is_future) as future_records,
    to_timestamp(min(last_possible) - 300) as future_read_at
from judged
group by stream, path
union all
select null, null, max(dated_at), 0, null from records
anti join future_streams using (stream)
