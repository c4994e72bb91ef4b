-- Whether a snapshot or sample taken at that time is recent enough to count as current, by the setting
-- alerts.stale_hours. NULL if the warehouse has no dated record.
create macro is_fresh(taken_at) as
epoch(taken_at) >= epoch(pool_now()) - (select thresholds.stale_hours * 3600 from internal.thresholds)
