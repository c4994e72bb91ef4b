-- One row per end of a lasting problem. It has a position only if it was about a place in a stream.
-- write: append
select code, path, position, batch as run from staged_resolutions
