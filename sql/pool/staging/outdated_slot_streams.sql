-- One row per stream whose slots a later one of the same file or collector displaces.
-- write: scratch
select stream from slot_streams
where not is_latest
