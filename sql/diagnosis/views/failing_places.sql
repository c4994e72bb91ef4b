-- One row per incident in which a host, a site or the whole pool was failing. host and site are NULL for any.
select
    hits.execute_host as host, hits.site, began_at, len(whom.owners) >= 3 as has_several_owners,
    coalesce(ended_at, latest_at, data_at) as until_at
from internal.alarm_records
where
    incident is not null and (kind in ('black_hole', 'outage') or subject like 'past outage%' or hits.site is not null)
qualify entry = max(entry) over (partition by alarm_id, incident)
