insert into internal.slot_records by name
select
    staged_slots.stream,
    staged_slots.name as slot,
    coalesce(staged_slots.machine, slot_host(staged_slots.name)) as machine,
    staged_slots.machine_site as site,
    lower(staged_slots.state) as state,
    case
        when staged_slots.is_partitionable then 'partitionable'
        when staged_slots.is_dynamic then 'dynamic'
        else 'static'
    end as slot_type,
    coalesce(staged_slots.heard_at, staged_slots.own_time, streams.modified_at) as heard_at,
    staged_slots.heard_at is null and streams.records <= 2 as is_stray,
    staged_slots.resources
from staged_slots
inner join internal.streams using (stream)
