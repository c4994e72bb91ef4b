-- One row per hour with a sample of the machines, and resource, saying whether jobs waited for want of it. It is always
-- about the whole pool. It has no rows for a period with samples of several pools, since no job says which of them it
-- waited for.
-- public: yes
-- column hour: When the hour begins.
-- column hours: The hours that the row stands for: those until the next row, if they are at most 3, and otherwise 1.
-- column resource: cpus, gpus or memory, which is in GiB.
-- column total: What the pool's slots offered, on average over the hour's samples.
-- column in_use: How much of that was claimed.
-- column waiting: What the jobs that this resource held back waited for, on average over the hour. NULL if none did.
-- column is_limit: Whether jobs waited for want of it in at least half of the hour's samples.
-- column is_for_gpu_jobs: Whether the waiting jobs that needed a GPU are among those that it held back.
with samples as (
    select
        sampled_at,
        pool_key,
        date_trunc('hour', sampled_at) as hour,
        sum(total) filter (where resource = 'cpus') as cores,
        sum(in_use) filter (where resource = 'cpus') as used_cores,
        max(most_free) filter (where resource = 'cpus') as most_free_cores,
        sum(total) filter (where resource = 'gpus') as gpus,
        sum(in_use) filter (where resource = 'gpus') as used_gpus,
        sum(total) filter (where resource = 'memory') / 1024 as gib,
        sum(in_use) filter (where resource = 'memory') / 1024 as used_gib,
        max(most_free) filter (where resource = 'memory') / 1024 as most_free_gib,
        (gpus > 0 and used_gpus >= 0.9 * gpus) is true as are_gpus_full
    from internal.capacity
    group by sampled_at, pool_key
    qualify min(pool_key) over () = max(pool_key) over ()
),

-- A resource is full when nine tenths of it are claimed. While the GPUs are, they are what GPU jobs wait for. The
-- stored rows of hourly_demand are read, since no variable narrows those.
with_waits as (
    select
        samples.*,
        sum(waits.waiting_jobs) filter (where waits.needs_gpu) as gpu_jobs,
        sum(waits.waiting_gpus) as waiting_gpus,
        sum(case when not (waits.needs_gpu and samples.are_gpus_full) then waits.waiting_jobs end) as other_jobs,
        sum(case when not (waits.needs_gpu and samples.are_gpus_full) then waits.waiting_cores end) as waiting_cores,
        sum(case when not (waits.needs_gpu and samples.are_gpus_full) then waits.waiting_gib end) as waiting_gib
    from samples
    left join internal.hourly_demand_kept as waits using (hour)
    group by all
    -- If the pool was busy and no job is known, what waited is unknown too.
    having count(waits.hour) > 0 or samples.used_cores = 0
),

-- Cores and memory are also full when half is claimed, and no one slot has room for the average waiting job.
judged as (
    select
        *,
        (are_gpus_full and gpu_jobs >= 0.5) is true as lacks_gpus,
        (other_jobs >= 0.5 and cores > 0 and (
            used_cores >= 0.9 * cores or (used_cores >= 0.5 * cores and most_free_cores < waiting_cores / other_jobs)
        )) is true as lacks_cores,
        (other_jobs >= 0.5 and gib > 0 and not lacks_cores and (
            used_gib >= 0.9 * gib or (used_gib >= 0.5 * gib and most_free_gib < waiting_gib / other_jobs)
        )) is true as lacks_memory
    from with_waits
),

by_resource as (
    select
        hour,
        are_gpus_full,
        unnest(['cpus', 'gpus', 'memory']) as resource,
        unnest([cores, gpus, gib]) as total,
        unnest([used_cores, used_gpus, used_gib]) as in_use,
        unnest([waiting_cores, waiting_gpus, waiting_gib]) as waiting,
        unnest([lacks_cores, lacks_gpus, lacks_memory]) as is_lacking
    from judged
),

by_hour as (
    select
        hour,
        resource,
        avg(total) as total,
        avg(in_use) as in_use,
        avg(is_lacking::integer) >= 0.5 as is_limit,
        case when is_limit then avg(waiting) filter (where is_lacking) end as waiting,
        is_limit and (resource = 'gpus' or avg(are_gpus_full::integer) < 0.5) as is_for_gpu_jobs,
        (epoch(lead(hour) over (partition by resource order by hour)) - epoch(hour)) // 3600 as until_next
    from by_resource
    group by hour, resource
)

select hour, (case when until_next <= 3 then until_next else 1 end)::integer as hours, * exclude (hour, until_next)
from by_hour
where total > 0
