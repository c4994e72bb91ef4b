-- One row per new answer of a collector that has no machine.
-- write: scratch
select id as stream from staged_streams
where form in ('machines', 'sample') and records = 0
