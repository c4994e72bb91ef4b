-- Has a row if some attempt did not succeed last night, and enough did not in the last 8 days for any alarm about
-- failures. It is much quicker to plan than those.
select 1 as one from internal.attempts
cross join internal.thresholds
where attempts.outcome <> 'succeeded' and attempts.ended_at > week_began_at() and attempts.ended_at <= pool_now()
having
    max(attempts.ended_at) > pool_now() - interval 24 hour
    -- Under 4 failures are never a surprise, so they count only where a threshold is as low.
    and count(*) >= least(4, min(thresholds.black_hole_jobs) / 2, min(thresholds.failure_min_attempts) / 2)
