-- One row per stream to discard because it holds a half-written dump, which has now been read again in full.
-- write: scratch
select replaces as stream from staged_streams
where replaces is not null
