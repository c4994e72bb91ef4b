-- One row per file read, with the last run that read it.
-- write: replace by (path)
select path, kind, records, batch as run from staged_cursors
where kind not in ('schedd', 'lake')
