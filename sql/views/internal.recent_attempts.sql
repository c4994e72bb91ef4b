-- One row per attempt that ended in a slot last night or in the week before, and was not stopped by its owner. Alarms
-- judge the whole pool, so the variables narrow nothing here.
select
    attempts.schedd,
    attempts.cluster_id,
    attempts.proc_id,
    attempts.owner,
    attempts.workflow,
    attempts.executable,
    attempts.site,
    attempts.execute_host,
    coalesce(attempts.started_at, attempts.ended_at) as started_at,
    attempts.ended_at,
    attempts.outcome,
    attempts.ended_at > last_night.began_at as is_last_night,
    (seconds_between(attempts.started_at, attempts.ended_at) < state.quick_seconds) is true as is_quick,
    -- An eviction at once is a job that could not start. Later ones are a pool's ordinary policy.
    attempts.outcome = 'failed' or (attempts.outcome = 'evicted' and is_quick) as is_failure,
    is_callers(attempts.schedd, attempts.owner, attempts.acct_user) as is_shown
from internal.counted_attempts as attempts
cross join internal.last_night
cross join internal.state
where
    attempts.ended_at > last_night.now_at - interval 192 hour and attempts.ended_at <= last_night.now_at
    -- The morning's reports set this to the same time. DuckDB can be relied on to skip rows only by a constant.
    and (getvariable('week_began_at') is null or attempts.ended_at > getvariable('week_began_at')::timestamptz)
    and attempts.outcome in ('succeeded', 'failed', 'evicted', 'held') and holds_a_slot(attempts.universe)
    and not (attempts.outcome = 'held' and is_intended_hold(attempts.reason_code))
