-- The alarms about the latest run. The arguments name tables with the columns of ingest_runs and source_health. The
-- morning's reports pass tables read from the lake, which can have newer runs than the warehouse.
create macro source_alarms(all_runs, sources) as table
    select * from stale_source_alarm(all_runs, sources)
    union all by name
    select * from read_in_part_alarm(all_runs, sources)
    union all by name
    select * from internal.gaps_alarm
    union all by name
    select
        2 as urgency,
        'ingest' as topic,
        'delivery' as kind,
        path as subject,
        1 as how_many,
        'Alarms could not be sent' as what,
        path || ': ' || reason as detail,
        first_seen_at as began_at,
        'select * from ingest_issues where code = ''delivery_failed'' and path = ' || quoted(path) as query
    from internal.journal_issues
    where kind = 'delivery' and first_seen_at <= clock_now() and (resolved_at <= clock_now()) is not true
