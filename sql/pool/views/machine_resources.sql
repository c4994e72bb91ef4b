-- One row per machine and resource in the machine's latest snapshot, if that is current. Machines that are powered off
-- are left out. So are backfill slots, which offer the same resources a second time.
-- public: yes
-- export: whole
-- handed over: all
-- column site: The value of the first attribute listed in the setting attributes.machine_site that the machine has.
with per_slot as (
    select machine, site, snapshot_at, unnest(resources, recursive := true), unnest(capacity) as counted
    from internal.latest_slots
    where not is_backfill and state is distinct from 'offline'
)

select
    machine,
    resource,
    resource_unit(resource) as unit,
    sum(counted.total) as total,
    greatest(sum(counted.total - counted.free), 0) as in_use,
    max(detected) as detected,
    nullif(array_to_string(list_sort(list_distinct(flatten(list(regexp_extract_all(assigned, '[^,\s]+'))))), ','), '')
        as assigned,
    max(site) as site,
    max(snapshot_at) as snapshot_at
from per_slot
group by machine, resource
