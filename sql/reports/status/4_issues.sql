-- Rows of ingest_issues that are not resolved.
-- layout: own
select kind, count(*) as issues, count(distinct path) as paths
from ingest_issues
where resolved_at is null
group by kind
order by kind
