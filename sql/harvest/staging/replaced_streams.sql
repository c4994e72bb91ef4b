-- One row per dump that was read while it was being written, and has now been read again whole.
-- write: scratch
select replaces as stream from staged_streams
where replaces is not null
