-- One row per idle job in its schedd's latest snapshot that needs to be matched to a slot, with the place of its ad in
-- the lake.
-- write: view
select stream, position from queued_now
where status = 'idle' and is_negotiated(universe)
