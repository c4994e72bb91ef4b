-- One row per row of pool_samples, with the collector or file that it came from, and how many machines the sample has.
with capacity_parts as not materialized (
    select * from internal.capacity_parts
    -- Allow an hour's margin, because a sample takes the time of its last part and its other parts can be earlier.
    where
        (getvariable('since') is null or sampled_at >= getvariable('since')::timestamptz - interval 1 hour)
        and (getvariable('until') is null or sampled_at <= getvariable('until')::timestamptz + interval 1 hour)
),

parts as (
    select distinct stream, position, slots_digest, machines, sampled_at from capacity_parts
),

-- A large dump is loaded in several parts. A part belongs to the same sample as the one before if their times are
-- within 30 seconds.
beginnings as (
    select
        *,
        (abs(epoch(sampled_at) - epoch(lag(sampled_at) over (partition by stream order by position))) <= 30) is not true
            as is_first
    from parts
),

grouped as (
    select *, sum(is_first::integer) over (partition by stream order by position) as sample from beginnings
),

-- The same dump may have been saved in two formats; count it once.
samples as (
    select stream, sample, max(sampled_at) as whole_at, bit_xor(slots_digest) as whole_digest, sum(machines) as machines
    from grouped
    group by stream, sample
    qualify row_number() over (partition by whole_at, whole_digest order by stream) = 1
),

every_row as (
    select
        samples.whole_at as sampled_at,
        streams.path,
        samples.machines,
        capacity_parts.site,
        capacity_parts.resource,
        sum(capacity_parts.total) as total,
        sum(capacity_parts.in_use) as in_use,
        max(capacity_parts.most_free) as most_free
    from capacity_parts
    inner join grouped using (stream, position)
    inner join samples using (stream, sample)
    inner join internal.streams using (stream)
    group by all
    union all
    select modified_at, path, 0, null, 'cpus', 0, 0, 0
    from internal.streams
    where form in ('machines', 'sample') and records = 0
)

select *, daemon_pool(path) as pool from every_row
where in_period(sampled_at)
