-- One row per attempt in a slot that ended last night or in the week before, unless it was removed or held on purpose.
-- Alarms are computed from all jobs, so the variables `schedd` and `owner` drop no rows here. They only set is_shown.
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
    (seconds_between(attempts.started_at, attempts.ended_at) < thresholds.quick_seconds) is true as is_quick,
    is_failed_attempt(attempts.outcome, seconds_between(attempts.started_at, attempts.ended_at)) as is_failure,
    is_callers(attempts.schedd, attempts.owner, attempts.acct_user) as is_shown
from internal.counted_attempts as attempts
cross join internal.last_night
cross join internal.thresholds
where
    attempts.ended_at > week_began_at() and attempts.ended_at <= pool_now()
    and counts_in_rates(attempts.outcome) and holds_a_slot(attempts.universe)
    and not (attempts.outcome = 'held' and is_intended_hold(attempts.reason_code))
