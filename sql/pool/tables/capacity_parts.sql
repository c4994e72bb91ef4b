-- One row per part of a sample of machines, site and resource. A large sample is loaded in several steps, each of which
-- adds one part; the view samples puts the parts together.
-- write: append
-- forget: by (stream) in replaced_streams
-- about stream: stream
-- column slots_digest: A hash of the slots' names, by which two copies of one dump are recognised.
-- column most_free: The most that any one slot with a free core has free.
with parts as (
    select
        stream, dump, min(position) as position, max(heard_at) as heard_at, bit_xor(hash(slot)) as slots_digest,
        count(distinct machine) as machines
    from new_slots
    where not is_stray
    group by stream, dump
),

by_slot as (
    select
        stream, dump, site, unnest(capacity, recursive := true),
        resource_named(capacity, 'cpus').free >= 1 as has_free_core
    from new_slots
    where not is_stray
)

select
    stream,
    parts.position,
    parts.slots_digest,
    parts.machines,
    case when streams.form in ('machines', 'sample') then streams.modified_at else parts.heard_at end as sampled_at,
    by_slot.site,
    by_slot.resource,
    sum(by_slot.total) as total,
    greatest(sum(by_slot.total - by_slot.free), 0) as in_use,
    coalesce(max(by_slot.free) filter (where by_slot.has_free_core), 0) as most_free
from by_slot
inner join parts using (stream, dump)
inner join internal.streams using (stream)
group by all
