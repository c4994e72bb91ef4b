-- One row per machine in any saved dump, and per file of such dumps, with its pool. Dumps that share a machine or a
-- file are of one pool, and it is named after the first of its files.
-- write: replace all
-- read back: member varchar, pool_key varchar
with recursive saved as (
    select new_slots.stream, new_slots.machine, streams.path
    from new_slots
    inner join internal.streams using (stream)
    where not new_slots.is_stray and daemon_pool(streams.path) is null
),

-- Each new file is a group, and so is each pool that is known already.
members as materialized (
    select member, pool_key as its_group from internal.dump_pools
    union
    select unnest([machine, path]), path from saved
),

links as materialized (
    select distinct its_group, min(its_group) over (partition by member) as other from members
    where member is not null
),

both_ways as materialized (
    select its_group, other from links
    union
    select other, its_group from links
),

-- A group's name spreads to the groups with later names that it is linked with, directly or not.
reached as (
    select its_group, its_group as name from links
    group by its_group
    having min(other) = its_group
    union
    select both_ways.other, reached.name from reached
    inner join both_ways using (its_group)
    where both_ways.other > reached.name
)

select members.member, min(reached.name) as pool_key
from members
inner join reached using (its_group)
where members.member is not null
group by members.member
