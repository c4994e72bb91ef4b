-- One row per sample of a whole pool and resource. Saved dumps do not name their pool, so use pool_key to tell pools
-- apart.
-- column is_current: Whether it is its pool's latest sample, is not stale, and the pool is still harvested.
with summed as (
    select
        samples.sampled_at,
        samples.pool,
        samples.path,
        coalesce(dump_pools.pool_key, samples.path) as pool_key,
        samples.machines,
        samples.resource,
        sum(samples.total) as total,
        sum(samples.in_use) as in_use,
        max(samples.most_free) as most_free
    from internal.samples
    left join internal.dump_pools on samples.path = dump_pools.member
    group by all
),

-- Leave out a file that only ever has one machine of a larger pool. It is the output of condor_status for that machine,
-- not a sample of the pool.
of_pools as (
    select * from summed
    qualify max(machines) over (partition by path) > 1 or max(machines) over (partition by pool_key) <= 1
)

select
    of_pools.* exclude (path, machines),
    of_pools.sampled_at = max(of_pools.sampled_at)
    filter (where (of_pools.sampled_at > last_night.now_at) is not true) over (partition by of_pools.pool_key)
    and is_fresh(of_pools.sampled_at)
    and (of_pools.sampled_at < dropped_collectors.dropped_at) is not true as is_current
from of_pools
left join internal.dropped_collectors using (path)
left join internal.last_night on true
