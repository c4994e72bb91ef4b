-- One row per site: how its attempts ended. Those that are running or were removed are left out.
-- public: yes
-- export: whole
-- handed over: all
-- column attempts: Attempts that succeeded, failed, or were evicted or held.
-- column failed: Attempts that ended with a signal, or with an exit code other than the job's success code.
-- column evicted: Attempts that are known to have been evicted.
-- column held: Attempts that are known to have ended in a hold.
-- column failure_rate: The share of attempts that failed.
-- column eviction_rate: The share that were evicted. NULL if too many earlier attempts left no record, since they may
--   have been evicted from this site. Reading epoch history or the jobs' logs supplies those records.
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
        -- Eviction and hold rates are reliable if at most a tenth of the site's attempts are known only from job ads,
        -- or if the unrecorded attempts of all sites together come to under 1% of this site's attempts.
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
