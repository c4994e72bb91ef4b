-- Queue snapshots.
-- layout: own
select schedd, snapshot_at as taken, age_seconds, is_current as is_counted from snapshots
where getvariable('schedd') is null or schedd = getvariable('schedd')::varchar
order by schedd
