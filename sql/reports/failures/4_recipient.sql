-- With --owner, that user, and when the pool was last read.
-- layout: own
select getvariable('owner')::varchar as owner, (select max(ingest_runs.started_at) from ingest_runs) as read_at
where getvariable('owner') is not null
