-- One row per stored copy of an event whose job id is in renamed_ids.
-- write: scratch
-- runs before: event_copies
select
    stream, position, cluster_id, proc_id, subproc_id, event_number, submitted_from, content, logged_at, later_at,
    event_at, streams.log_key, streams.file_key, false as is_new
from rows_of_jobs('internal.event_copies', 'renamed_ids') as event_copies
inner join internal.streams using (stream)
