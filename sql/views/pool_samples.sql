-- One row per sample of machines, site and resource. A sample that found no machine has one row: no cpus.
-- column sampled_at: When the collector was asked; of a saved dump, when it last heard from one of the slots.
-- column site: The first of the setting attributes.machine_site that the slots have.
-- column total: What the slots offer, in the row's unit. Backfill slots are left out.
with capacity_parts as not materialized (
    select * from internal.capacity_parts
    -- With a margin, as a sample has the time of its last part.
    where
        (getvariable('since') is null or sampled_at >= getvariable('since')::timestamptz - interval 1 hour)
        and (getvariable('until') is null or sampled_at <= getvariable('until')::timestamptz + interval 1 hour)
),

parts as (
    select distinct stream, position, slots_digest, sampled_at from capacity_parts
),

-- A large dump is loaded in several waves, whose slots were heard from at about the same time.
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

-- The same dump may have been saved in two forms.
samples as (
    select stream, sample, max(sampled_at) as whole_at, bit_xor(slots_digest) as whole_digest
    from grouped
    group by stream, sample
    qualify row_number() over (partition by whole_at, whole_digest order by stream) = 1
),

every_row as (
    select
        samples.whole_at as sampled_at,
        daemon_pool(streams.path) as pool,
        capacity_parts.site,
        capacity_parts.resource,
        sum(capacity_parts.total) as total,
        sum(capacity_parts.in_use) as in_use
    from capacity_parts
    inner join grouped using (stream, position)
    inner join samples using (stream, sample)
    inner join internal.streams using (stream)
    group by all
    union all
    select modified_at, daemon_pool(path), null, 'cpus', 0, 0
    from internal.streams
    where form in ('machines', 'sample') and records = 0
)

select *, resource_unit(resource) as unit from every_row
where in_period(sampled_at)
