-- One row per log with events whose schedd cannot be worked out from any log or ad.
-- check: warn
select
    'unresolved' as kind,
    'events_without_schedd' as code,
    min(event_copies.event_at) as first_seen_at,
    streams.path,
    count(*) || ' events have no schedd: their submit event is missing or their id fits several jobs;'
    || ' ingest the jobs'' own logs or their history' as reason
from internal.event_copies
inner join internal.streams using (stream)
where
    event_copies.schedd is null
    and not event_copies.is_repeat
    and event_copies.cluster_id > 0
    and event_copies.proc_id > -1000
group by streams.path
