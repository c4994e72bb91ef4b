-- One row per schedd: its latest queue snapshot, even an empty one. The variable until picks an earlier one.
-- A schedd has none once pool.exclude lists it.
with ranked as (
    select
        *,
        snapshot_rank(
            snapshot_at, is_stray, is_retirement, (select max(newest_records.newest_at) from internal.newest_records)
        ) as place
    from internal.snapshot_times
    where getvariable('until') is null or snapshot_at <= getvariable('until')::timestamptz
)

select schedd, arg_max(snapshot_at, place) as snapshot_at
from ranked
group by schedd
having not arg_max(is_retirement, place)
