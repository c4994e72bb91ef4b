-- One row if gaps were found in the last week.
select
    1 as urgency,
    'ingest' as topic,
    'harvest' as kind,
    count(*) as how_many,
    'Gaps found in the last week' as what,
    max(path || ': ' || reason) as detail,
    concat(
        'select * from ingest_issues where kind = ''gap'' and code <> ''history_stopped'' and (first_seen_at is null',
        ' or first_seen_at >= ' || nullif(quoted(min(first_seen_at)::varchar), 'null'), ')'
    ) as query
from internal.ingest_issues
where kind = 'gap' and code <> 'history_stopped' and (epoch(now()) - epoch(first_seen_at) > 7 * 86400) is not true
having count(*) > 0
