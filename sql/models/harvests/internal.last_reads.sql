-- One row per file or schedd, with the last run that read it.
-- write: replace by (path)
select path, batch as run from staged_cursors
