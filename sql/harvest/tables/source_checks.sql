-- One row per harvest and source that it tried to read, with the error if that failed.
-- write: append
-- column as_of: For another machine's lake, and for the sources of that machine: when it last read them.
select batch as run, source, is_configured, error, to_timestamp(as_of) as as_of from staged_checks
