-- One row per incident in which a host, a site or the whole pool was failing. host and site are NULL for any.
-- column edge_days: The days, in UTC and counted from 1970, that hold the 24 hours before it. For the whole pool, also
--   those that hold the 24 hours after it, since no job ran outside it meanwhile.
with latest as (
    select
        hits.execute_host as host, hits.site, began_at, len(whom.owners) >= 3 as has_several_owners,
        coalesce(ended_at, latest_at, data_at) as until_at
    from internal.alarm_records
    where
        incident is not null
        and (kind in ('black_hole', 'outage') or subject like 'past outage%' or hits.site is not null)
    qualify entry = max(entry) over (partition by alarm_id, incident)
),

dated as (
    select *, utc_day_of(began_at) as first_day, utc_day_of(until_at) as last_day from latest
)

select
    * exclude (first_day, last_day),
    list_concat([first_day - 1, first_day], case when host is null and site is null then [last_day, last_day + 1] end)
        as edge_days
from dated
