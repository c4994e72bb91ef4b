-- One row if a harvest of the last week found gaps.
select
    1 as urgency,
    'ingest' as topic,
    'harvest' as kind,
    count(*) as how_many,
    'Gaps found in the last week' as what,
    max(ingest_issues.path || ': ' || ingest_issues.reason) as detail,
    concat('select * from ingest_issues where kind = ''gap'' and (run is null', ' or run >= ' || min(run), ')') as query
from ingest_issues
left join ingest_runs using (run)
where ingest_issues.kind = 'gap' and (epoch(now()) - epoch(ingest_runs.ended_at) > 7 * 86400) is not true
having count(*) > 0
