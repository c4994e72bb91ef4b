-- Whether a snapshot or sample of that time can still stand for now. NULL if nothing has a time.
create macro is_fresh(taken_at) as epoch(taken_at) >= (
    select epoch(last_night.now_at) - state.stale_hours * 3600 from internal.last_night
    cross join internal.state
)
