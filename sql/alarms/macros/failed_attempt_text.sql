-- The condition of slot_attempts.is_failure as SQL text over job_attempts, for the queries that alarms print. It is
-- spelt out so that the operator sees the threshold and can change it. A test keeps the two alike.
create macro failed_attempt_text(quick_seconds) as concat(
    '(outcome = ''failed'' or outcome = ''evicted'' and run_seconds < ', quick_seconds,
    ' or outcome = ''held'' and not is_intended_hold(reason_code)',
    ' or is_stopped_by_policy(outcome, reason_code, reason))'
)
