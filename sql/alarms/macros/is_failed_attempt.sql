-- Whether alarms count an attempt as a failure: it failed, or was evicted at once, which means that it could not start.
-- Later evictions are a pool's ordinary policy.
create macro is_failed_attempt(its_outcome, its_seconds) as (
    its_outcome = 'failed'
    or (its_outcome = 'evicted' and (its_seconds < (select thresholds.quick_seconds from internal.thresholds)) is true)
)
