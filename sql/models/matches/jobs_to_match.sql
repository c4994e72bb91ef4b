-- One row per idle job in its schedd's latest snapshot: where its ad is in the lake.
-- write: view
select stream, position from queued_now
-- Grid, local and scheduler jobs are not matched to a slot.
where status = 'idle' and coalesce(universe not in ('grid', 'local', 'scheduler'), true)
