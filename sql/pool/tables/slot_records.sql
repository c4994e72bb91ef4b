-- One row per slot in the latest snapshot from each file or collector.
-- write: append
-- forget: by (stream) in outdated_slot_streams
-- read back: stream bigint
select * exclude (is_short) from new_slots
anti join outdated_slot_streams using (stream)
where not is_short
