-- One row per schedd whose history has stopped growing while jobs go on leaving its queue.
select
    1 as urgency,
    'ingest' as topic,
    'harvest' as kind,
    'stopped history ' || path as subject,
    first_seen_at as began_at,
    1 as how_many,
    'History has stopped growing' as what,
    path || ': ' || reason as detail,
    'select * from ingest_issues where code = ' || quoted(code) as query
from internal.findings
where code = 'history_stopped' and (first_seen_at > getvariable('until')::timestamptz) is not true
