-- Failure rates by site. The highest rate is first. But a site that mostly failed last night goes to the top, and one
-- with under 10 attempts to the bottom.
-- layout: own
with from_attempts as (
    select
        coalesce(site, 'unknown') as site,
        avg((outcome = 'failed')::integer) filter (where ended_at > last_night.began_at) as last_night_failure_rate,
        count(*) filter (where ended_at > last_night.began_at) as attempts_last_night,
        max_by(concat(cluster_id, '.', proc_id), (cluster_id, proc_id), 3) filter (where outcome = 'failed')
            as example_failures
    from job_attempts
    left join internal.last_night on true
    where
        counts_in_rates(outcome) and holds_a_slot(universe)
        and (outcome = 'failed' or ended_at > pool_now() - interval 24 hour)
    group by all
)

select site, attempts, failed, failure_rate, last_night_failure_rate, eviction_rate, hold_rate, example_failures
from site_health
left join from_attempts using (site)
order by
    (attempts_last_night >= 10 and last_night_failure_rate > 0.5) is true desc, attempts >= 10 desc, failure_rate desc,
    attempts desc, site asc
