-- Whether alarms count an attempt as a failure. An eviction within alerts.quick_seconds counts as one, because it means
-- that the job could not start. Later evictions are a pool's ordinary policy, and do not count.
create macro is_failed_attempt(its_outcome, its_seconds) as (
    its_outcome = 'failed'
    or (its_outcome = 'evicted' and (its_seconds < (select thresholds.quick_seconds from internal.thresholds)) is true)
)
