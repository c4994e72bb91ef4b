-- One row per machine: which of the stored dumps has its latest snapshot. A lone ad never displaces a whole one.
-- write: replace all
with snapshots as (
    select machine, stream, dump, is_stray, max(heard_at) as snapshot_at from internal.slot_records
    group by machine, stream, dump, is_stray
)

select * from snapshots
qualify row_number() over (partition by machine order by is_stray asc, snapshot_at desc, stream desc, dump desc) = 1
