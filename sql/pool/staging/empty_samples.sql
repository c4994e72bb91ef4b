-- One row per new answer from a collector that lists no machines.
-- write: scratch
select id as stream from staged_streams
where form in ('machines', 'sample') and records = 0
