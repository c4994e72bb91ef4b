-- One row per schedd, with its latest queue snapshot, even if the queue was empty. If the variable `until` is set, it
-- is the latest up to that time. Schedds that the setting pool.exclude lists are left out.
-- public: yes
-- column age_seconds: How much older it is than the newest data.
-- column is_current: Whether its jobs count in `queue`, the alarms and other current figures. False once it is older
--   than alerts.stale_hours, or its schedd has left the collector.
with newest as materialized (
    select max(newest_at) as known_at, least(known_at, getvariable('until')::timestamptz) as now_at
    from internal.newest_records
),

ranked as (
    select snapshot_times.*, snapshot_rank(snapshot_at, is_stray, is_retirement, newest.known_at) as place
    from internal.snapshot_times
    cross join newest
    where getvariable('until') is null or snapshot_at <= getvariable('until')::timestamptz
),

latest as (
    select schedd, arg_max(snapshot_at, place) as snapshot_at
    from ranked
    group by schedd
    having not arg_max(is_retirement, place)
)

select
    latest.schedd,
    latest.snapshot_at,
    seconds_between(latest.snapshot_at, greatest(newest.now_at, latest.snapshot_at)) as age_seconds,
    (age_seconds > thresholds.stale_hours * 3600) is not true and (
        departures.left_at > latest.snapshot_at and (departures.left_at > getvariable('until')::timestamptz) is not true
    ) is not true as is_current
from latest
left join internal.departed_schedds as departures using (schedd)
cross join newest
cross join internal.thresholds
