-- Rows of ingest_issues.
-- layout: own
select kind, count(*) as issues, count(distinct path) as paths
from ingest_issues
group by kind
order by kind
