-- Runs of the last week.
select started_at as started, status, files, ads, events, issues
from ingest_runs
where started_at > now() - interval 7 day
order by run desc
