-- One row per machine and resource, in its latest snapshot.
with per_slot as (
    select machine, site, snapshot_at, slot_type, state, unnest(resources, recursive := true)
    from slots
),

summed as (
    select
        machine,
        resource,
        max(site) as site,
        max(snapshot_at) as snapshot_at,
        -- A partitionable slot's own amount is what is left of it; its dynamic slots hold the rest.
        case
            when bool_or(slot_type = 'partitionable') and count(slot_total) = count(*)
                then sum(slot_total) filter (where slot_type <> 'dynamic')
            else sum(amount)
        end as total,
        coalesce(
            sum(amount) filter (
                where slot_type <> 'dynamic' and (slot_type <> 'static' or state not in ('claimed', 'preempting'))
            ),
            0
        )
            as unused,
        max(detected) as detected,
        list_sort(list_distinct(flatten(list(regexp_extract_all(assigned, '[^,\s]+'))))) as ids
    from per_slot
    group by machine, resource
)

select
    machine,
    resource,
    case resource when 'memory' then 'mib' when 'disk' then 'kib' else 'count' end as unit,
    total,
    greatest(total - unused, 0) as in_use,
    detected,
    nullif(array_to_string(ids, ','), '') as assigned,
    site,
    snapshot_at
from summed
