-- One row per time that a harvest found a lasting problem resolved (see issues.is_lasting). The position is set only if
-- the problem was at a particular place in a stream.
-- write: append
select code, path, position, batch as run from staged_resolutions
