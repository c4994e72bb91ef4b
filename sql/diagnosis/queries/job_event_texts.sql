-- The chosen job's events, as they were written.
select lake_events.text
from internal.event_copies
inner join internal.lake_events using (stream, position)
where event_copies.job_key = struct_extract($job, 'job_key')::ubigint and not event_copies.is_repeat
order by event_copies.event_at, stream, position
