-- One row per file read.
-- write: replace by (path)
-- column kind: event_log, history, ads or dag.
select path, kind, records from staged_cursors
where kind <> 'schedd'
