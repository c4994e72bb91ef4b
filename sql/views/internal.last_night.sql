-- One row, unless the warehouse is empty: the 24 hours up to now. Now is the time of the newest record, not the
-- clock's, or the variable until if that is earlier.
with newest as (
    select least(max(newest_at), getvariable('until')::timestamptz) as now_at from internal.newest_records
    having max(newest_at) is not null
)

select now_at - interval 24 hour as began_at, now_at from newest
