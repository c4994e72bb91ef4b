-- One row per site: how its attempts ended. Those that are running or were removed are left out.
-- column attempts: Attempts that succeeded, failed, or were evicted or held.
-- column failed: Attempts that ended with a signal, or another exit code than the job's for success.
-- column evicted: Attempts that were evicted.
-- column held: Attempts that ended in a hold.
-- column failure_rate: The share of attempts that failed.
-- column eviction_rate: The share that were evicted.
-- column hold_rate: The share that were held.
with counted as (
    select
        site,
        sum(attempts)::bigint as attempts,
        coalesce(sum(attempts) filter (where outcome = 'failed'), 0)::bigint as failed,
        coalesce(sum(attempts) filter (where outcome = 'evicted'), 0)::bigint as evicted,
        coalesce(sum(attempts) filter (where outcome = 'held'), 0)::bigint as held
    from internal.daily_sites
    group by site
)

select
    * replace (coalesce(site, 'unknown') as site),
    failed / attempts as failure_rate,
    evicted / attempts as eviction_rate,
    held / attempts as hold_rate
from counted
