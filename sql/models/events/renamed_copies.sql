-- One row per stored copy of an event of the renamed ids.
-- write: scratch
select
    stream, position, cluster_id, proc_id, subproc_id, event_number, submitted_from, content, logged_at, later_at,
    event_at, streams.log_key, streams.file_key, false as is_new
from earlier.event_copies
semi join renamed_ids using (cluster_id, proc_id)
inner join internal.streams using (stream)
