-- One row per log of which the warehouse holds more events than the lake.
-- check: stop
select streams.path
from internal.event_copies
inner join internal.streams using (stream)
where streams.stream >= $first_stream
group by streams.stream, streams.path, streams.records
having count(*) > streams.records
