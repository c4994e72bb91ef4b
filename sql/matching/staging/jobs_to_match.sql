-- One row per idle job in its schedd's latest snapshot: where its ad is in the lake.
-- write: view
select stream, position from queued_now
where status = 'idle' and is_negotiated(universe)
