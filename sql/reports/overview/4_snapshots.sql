-- Queue snapshots.
-- layout: own
select
    schedd, snapshot_at as taken, age_seconds, is_current as is_counted,
    row_number() over (order by is_current desc, schedd asc) as row_rank
from snapshots
where getvariable('schedd') is null or schedd = getvariable('schedd')::varchar
order by schedd
