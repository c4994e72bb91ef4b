-- One row per site: how its attempts ended. Those that are running or were removed are left out.
-- public: yes
-- export: whole
-- column attempts: Attempts that succeeded, failed, or were evicted or held.
-- column failed: Attempts that ended with a signal, or another exit code than the job's for success.
-- column evicted: Attempts that are known to have been evicted.
-- column held: Attempts that are known to have ended in a hold.
-- column failure_rate: The share of attempts that failed.
-- column eviction_rate: The share that were evicted. NULL if job ads count earlier attempts that left no record, and
--   that may have been this site's; epoch history or the jobs' logs would tell.
-- column hold_rate: The share that were held. NULL where eviction_rate is.
with days as materialized (
    select * from internal.daily_sites
),

counted as (
    select
        site,
        sum(attempts)::bigint as attempts,
        coalesce(sum(attempts) filter (where outcome = 'failed'), 0)::bigint as failed,
        coalesce(sum(attempts) filter (where outcome = 'evicted'), 0)::bigint as evicted,
        coalesce(sum(attempts) filter (where outcome = 'held'), 0)::bigint as held,
        -- Unrecorded attempts do not matter where nine in ten have a record, or if they are under one in a hundred.
        sum(days.of_job_ads) <= sum(days.attempts) / 10
        or (select sum(every_site.unrecorded) from days as every_site) < sum(days.attempts) / 100 as is_whole
    from days
    where counts_in_rates(outcome)
    group by site
)

select
    * exclude (is_whole) replace (coalesce(site, 'unknown') as site),
    failed / attempts as failure_rate,
    case when is_whole then evicted / attempts end as eviction_rate,
    case when is_whole then held / attempts end as hold_rate
from counted
