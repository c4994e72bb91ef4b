-- Failure rates by site.
-- layout: own
with from_attempts as (
    select
        coalesce(site, 'unknown') as site,
        avg((outcome = 'failed')::integer) filter (where ended_at > last_night.began_at) as last_night_failure_rate,
        count(*) filter (where outcome = 'failed' and ended_at > last_night.began_at) as failed_last_night,
        max_by(concat(cluster_id, '.', proc_id), (cluster_id, proc_id), 3) filter (where outcome = 'failed')
            as example_failures
    from job_attempts
    left join internal.last_night on true
    where counts_in_rates(outcome) and holds_a_slot(universe)
    group by all
)

select site, attempts, failed, failure_rate, last_night_failure_rate, eviction_rate, hold_rate, example_failures
from site_health
left join from_attempts using (site)
order by failed_last_night desc, failed desc, attempts desc, site asc
