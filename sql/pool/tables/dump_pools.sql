-- One row per machine in a saved dump of slots, and per file of such dumps, with the pool that it belongs to.
-- A dump does not name its pool, so dumps that share a machine or a file are taken to be of one pool. Its pool_key is
-- the path of its alphabetically first file.
-- write: replace all
-- read back: member varchar, pool_key varchar
with recursive saved as (
    select new_slots.stream, new_slots.machine, streams.path
    from new_slots
    inner join internal.streams using (stream)
    where not new_slots.is_stray and daemon_pool(streams.path) is null
),

-- Start with one group for each new file, and one for each pool that is already known. Groups that share a member are
-- linked.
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

-- Merge linked groups, by passing the alphabetically first name along the links.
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
