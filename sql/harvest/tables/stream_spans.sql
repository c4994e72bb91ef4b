-- One row per stretch of a file's stream, with the run that read it.
-- write: replace by (stream)
select stream, start, batch as run from staged_spans
