-- Gaps, newest first.
-- layout: own
select run, path, reason from ingest_issues
where kind = 'gap'
order by run desc nulls first, path asc
