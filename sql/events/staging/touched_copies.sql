-- One row per copy of an event, stored or new, whose job id is in touched_ids, with the time of the event.
-- write: scratch
-- runs before: event_copies
with stored as materialized (
    select stream, position, cluster_id, proc_id, subproc_id, event_number, submitted_from, content, logged_at, later_at
    from rows_of_jobs('internal.event_copies', 'touched_ids') as event_copies
    anti join instants using (stream, position)
),

-- Picked out first, or DuckDB would hold all streams in memory for the join.
their_streams as (
    select stream, log_key, file_key from internal.streams
    where stream in (select stored.stream from stored)
),

gathered as not materialized (
    select * exclude (wall_time, is_utc, utc_hint) from instants
    where is_new and event_number is not null
    union all by name
    select * exclude (wall_time, is_utc, utc_hint) from instants
    semi join touched_ids using (cluster_id, proc_id)
    where not is_new
    union all by name
    select *, false as is_new from stored
    inner join their_streams using (stream)
),

-- A log with few events may not show that the clocks have gone back. If another log has the same event in the second of
-- the two repeated hours, use that time.
put_back as (
    select distinct own.stream, own.position, true as is_later
    from gathered as own
    inner join gathered as other using (cluster_id, proc_id, event_number, content)
    where own.logged_at < own.later_at and other.logged_at = own.later_at and other.log_key <> own.log_key
)

select gathered.*, case when put_back.is_later then gathered.later_at else gathered.logged_at end as event_at
from gathered
left join put_back using (stream, position)
