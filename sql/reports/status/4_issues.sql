-- Rows of ingest_issues that are not resolved.
-- layout: own
select
    kind, count(*) as issues, count(distinct path) as paths,
    row_number() over (order by count(*) desc, kind asc) as row_rank
from ingest_issues
where resolved_at is null
group by kind
order by kind
