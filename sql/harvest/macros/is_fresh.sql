-- Whether a snapshot or sample of that time can still stand for now. NULL if nothing has a time.
create macro is_fresh(taken_at) as
epoch(taken_at) >= epoch(pool_now()) - (select thresholds.stale_hours * 3600 from internal.thresholds)
