-- One row per attempt in a slot, with how the alarms see it. No variable drops a row.
-- column is_failure: Its program failed, a policy removed it, it was held other than on purpose, or it was evicted so
--   soon that it cannot have started. Later evictions are a pool's ordinary policy.
-- column is_judged: It counts in failure rates. One that is running, or that a user removed or held, does not.
-- column is_held_by_error: It was held, and not by a policy: for a failed transfer, say.
select
    attempts.job,
    attempts.schedd,
    attempts.cluster_id,
    attempts.proc_id,
    attempts.owner,
    attempts.acct_user,
    attempts.acct_group,
    attempts.dag_path,
    attempts.workflow,
    attempts.executable,
    attempts.site,
    attempts.execute_host,
    attempts.dated_at as started_at,
    attempts.ended_at,
    attempts.outcome,
    attempts.cores,
    attempts.slot_seconds,
    (seconds_between(attempts.started_at, attempts.ended_at) < thresholds.quick_seconds) is true as is_quick,
    is_stopped_by_policy(attempts.outcome, attempts.reason_code, attempts.reason) as is_by_policy,
    case attempts.outcome
        when 'failed' then true
        when 'evicted' then is_quick
        when 'held' then not is_intended_hold(attempts.reason_code)
        else is_by_policy
    end as is_failure,
    is_failure or attempts.outcome in ('succeeded', 'evicted') as is_judged,
    is_failure and attempts.outcome = 'held' and not is_by_policy as is_held_by_error
from internal.attempts
anti join internal.job_pairs on attempts.job = hash(job_pairs.uncounted_id)
cross join internal.thresholds
where holds_a_slot(attempts.universe) and not attempts.is_estimate
