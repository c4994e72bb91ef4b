-- One row per slot in its machine's latest snapshot.
with readings as (
    select *, max(heard_at) over (partition by stream, machine) as snapshot_at
    from internal.slot_records
),

latest as (
    select * from readings
    qualify rank() over (partition by machine order by is_stray asc, snapshot_at desc, stream desc) = 1
)

select * exclude (stream, heard_at, is_stray) from latest
qualify row_number() over (partition by machine, slot order by heard_at desc) = 1
