-- Latest runs.
-- layout: own
select run, started_at, command, status, files, ads, events, dags, issues
from report.runs
order by run desc
