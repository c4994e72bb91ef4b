-- One row per part of a file's stream that one run read, with the position at which that part starts.
-- write: replace by (stream)
select stream, start, batch as run from staged_spans
