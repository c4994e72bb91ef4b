-- One row per stored row of timelines that is about to be recomputed. Frozen rows are left alone, because keep_days has
-- deleted their events.
-- write: scratch
select job_key, node from earlier_timelines
where not is_frozen
