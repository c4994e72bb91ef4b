-- One row per harvest and source that it tried to read, with the error if that failed.
-- write: append
select batch as run, source, is_configured, error from staged_checks
