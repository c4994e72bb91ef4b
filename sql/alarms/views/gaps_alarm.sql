-- One row if gaps were found in the last week. It goes by the clock, so it is not among the rules, which are worked out
-- once a run.
select
    1 as urgency,
    'ingest' as topic,
    'harvest' as kind,
    'gaps' as subject,
    count(*) as how_many,
    max(first_seen_at) as ended_at,
    'Gaps found in the last week' as what,
    max(path || ': ' || reason) as detail,
    concat(
        'select * from ingest_issues where kind = ''gap'' and code <> ''history_stopped'' and (first_seen_at is null',
        ' or first_seen_at >= ' || nullif(quoted(min(first_seen_at)::varchar), 'null'), ')'
    ) as query
from internal.ingest_issues
-- For a time in the past, a gap that the next night found counts too.
where
    kind = 'gap' and code <> 'history_stopped'
    and (first_seen_at not between clock_now() - interval 168 hour and clock_now() + interval 24 hour) is not true
having count(*) > 0
