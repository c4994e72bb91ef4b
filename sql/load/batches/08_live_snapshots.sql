-- A live answer is a snapshot even when the queue was empty.
insert into internal.snapshot_times by name
select schedd, stream, to_timestamp(modified_at) as snapshot_at
from staged_streams
where form = 'queue'
