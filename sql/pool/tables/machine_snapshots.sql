-- One row per machine that is still in its pool, with the stored dump that has its latest snapshot. A single ad, such
-- as a sandbox's .machine.ad, is used only if no full dump has the machine.
-- write: replace all
with snapshots as (
    select machine, stream, dump, is_stray, max(heard_at) as snapshot_at from internal.slot_records
    group by machine, stream, dump, is_stray
),

dumps as (
    select
        snapshots.*,
        streams.form = 'machines' as is_live,
        max(snapshots.snapshot_at) over of_dump as dumped_at,
        not snapshots.is_stray and (is_live or count(*) over of_dump > 1) as is_of_pool
    from snapshots
    inner join internal.streams using (stream)
    anti join internal.dropped_collectors using (path)
    window of_dump as (partition by snapshots.stream, snapshots.dump)
),

-- A saved dump is replaced by a later one that shares a machine with it, since both are then of the same pool. Machines
-- that the later dump lacks have left.
replaced as (
    select stream, dump from dumps
    qualify not is_live and dumped_at < max(dumped_at) filter (where is_of_pool) over (partition by machine)
)

select machine, stream, dump, is_stray, snapshot_at from dumps
anti join replaced using (stream, dump)
qualify row_number() over (partition by machine order by is_stray asc, snapshot_at desc, stream desc, dump desc) = 1
