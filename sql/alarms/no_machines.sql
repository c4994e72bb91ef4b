-- One row per pool whose latest sample has no machine, or far fewer cores than its samples of the week before.
with samples as (
    select pool_samples.pool, pool_samples.sampled_at, sum(pool_samples.total) as cores
    from pool_samples
    cross join internal.last_night
    where
        pool_samples.resource = 'cpus'
        and pool_samples.sampled_at between last_night.now_at - interval 192 hour and last_night.now_at
    group by pool_samples.pool, pool_samples.sampled_at
),

ranked as (
    select *, sampled_at = max(sampled_at) over (partition by pool) as is_latest from samples
),

pools as (
    select
        pool,
        max(cores) filter (where is_latest) as cores_now,
        median(cores) filter (where not is_latest) as usual_cores
    from ranked
    group by pool
    -- A pool that has been renamed or dropped from the settings is no longer sampled.
    having max(sampled_at) > (select max(samples.sampled_at) - interval 24 hour from samples)
)

select
    1 as urgency,
    'machines' as topic,
    'no_machines' as kind,
    1 as how_many,
    concat(
        case when pools.cores_now = 0 then 'No machines' else 'Machines are missing' end,
        ' in pool ' || nullif(pools.pool, 'default')
    ) as what,
    concat(printf('%.0f cores in the latest sample', pools.cores_now), printf(', usually %.0f', pools.usual_cores))
        as detail,
    concat(
        'select sampled_at, site, total, in_use from pool_samples where resource = ''cpus''',
        ' and pool is not distinct from ', quoted(pools.pool), ' order by sampled_at desc, site'
    ) as query
from pools
cross join internal.state
where pools.cores_now = 0 or pools.cores_now < pools.usual_cores * state.min_machines_share
