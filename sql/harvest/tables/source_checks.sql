-- One row per look at a source.
-- write: append
select batch as run, source, is_configured, error from staged_checks
