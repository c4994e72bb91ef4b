-- Queue snapshots.
-- layout: own
select schedd, snapshot_at as taken from snapshots
where getvariable('schedd') is null or schedd = getvariable('schedd')::varchar
order by schedd
