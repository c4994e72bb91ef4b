-- One row per collector that the latest harvest of pools did not ask, because its pool was renamed or taken out of the
-- settings. Data that it gave before dropped_at no longer count as current.
-- write: replace all
with asked as (
    select source, run from internal.source_checks
    where daemon_pool(source) is not null
    qualify run = max(run) over ()
)

select distinct streams.path, ingest_runs.started_at as dropped_at
from internal.streams
anti join asked on streams.path = asked.source
inner join internal.ingest_runs on ingest_runs.run = (select max(latest.run) from asked as latest)
where daemon_pool(streams.path) is not null
