-- Gaps, and what was not read.
-- layout: own
select kind, count(*) as issues, path, min(reason) as example
from ingest_issues
group by kind, path
order by kind = 'gap' desc, max(run) desc nulls first, path asc, kind asc
