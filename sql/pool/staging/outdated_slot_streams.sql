-- One row per stream whose slots are replaced by a later stream from the same file or collector.
-- write: scratch
select stream from slot_streams
where not is_latest
