-- One row per outage of the last 8 days: an unbroken run of failures, in the order in which the attempts started.
with started as (
    select
        *,
        is_failure and ended_at <= pool_now() as has_failed,
        not has_failed and (outcome = 'succeeded' or least(ended_at, pool_now()) > started_at + interval 1 minute)
            as is_good,
        count(*) filter (where is_good) over (order by started_at) as run,
        count(*) filter (where is_good) over () as last_run
    from internal.slot_attempts
    where started_at > week_began_at() and started_at <= pool_now()
    qualify not bool_or(is_good) over (partition by started_at)
)

select
    min(started_at) as began_at,
    max(started_at) as last_started_at,
    max(ended_at) as ended_at,
    count(*) as failures,
    count(distinct owner) as owners,
    run = max(last_run) as is_current
from started
where has_failed
group by run
having failures >= 10 and owners >= 3 and count(distinct execute_host) <> 1 and count(distinct site) <> 1
