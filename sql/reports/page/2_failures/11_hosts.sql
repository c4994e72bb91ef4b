-- Hosts with failures or evictions, against what other hosts made of the same work. Black holes are first, then
-- the hosts that are furthest over what was expected.
-- layout: own
-- at most: 12
with from_attempts as (
    select
        execute_host,
        avg((outcome = 'failed')::integer) filter (where ended_at > last_night.began_at) as last_night_failure_rate,
        max_by(concat(cluster_id, '.', proc_id), (cluster_id, proc_id), 3) filter (where outcome <> 'succeeded')
            as example_jobs
    from job_attempts
    left join internal.last_night on true
    where
        counts_in_rates(outcome) and holds_a_slot(universe)
        and (outcome <> 'succeeded' or ended_at > pool_now() - interval 24 hour)
    group by all
)

select
    execute_host as host, attempts, failed, failed / attempts as failure_rate, last_night_failure_rate,
    evicted as evicted_or_held, round(expected_bad, 1) as expected_to_go_wrong, is_black_hole, example_jobs
from host_health
left join from_attempts using (execute_host)
where failed + evicted > 0 or is_black_hole
order by is_black_hole desc, round(compared_bad - expected_bad, 1) desc, attempts desc, host asc
