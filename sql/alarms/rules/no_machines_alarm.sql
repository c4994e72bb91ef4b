-- One row per pool whose current sample has no machine, or far fewer cores than its samples of the week before.
with pools as (
    select
        capacity.pool,
        capacity.pool_key,
        max(capacity.total) filter (where capacity.is_current) as cores_now,
        median(capacity.total) filter (where not capacity.is_current) as usual_cores,
        list({ 'at': capacity.sampled_at, 'cores': capacity.total } order by capacity.sampled_at desc) as newest_first
    from internal.capacity
    where capacity.resource = 'cpus' and capacity.sampled_at between week_began_at() and pool_now()
    group by capacity.pool, capacity.pool_key
)

select
    1 as urgency,
    'machines' as topic,
    'no_machines' as kind,
    pools.pool_key as subject,
    1 as how_many,
    -- The time of the sample after the last one that had enough cores.
    pools.newest_first[coalesce(list_position(list_transform(
        pools.newest_first,
        lambda item: item.cores > 0 and item.cores >= pools.usual_cores * thresholds.min_machines_share
    ), true) - 1, -1)].at as began_at,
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
cross join internal.thresholds
where pools.cores_now = 0 or pools.cores_now < pools.usual_cores * thresholds.min_machines_share
