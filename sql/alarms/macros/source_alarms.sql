-- The alarms about the latest harvest. The arguments name tables with the columns of ingest_runs and source_health. The
-- morning's reports pass tables read from the lake, which can have newer runs than the warehouse.
create macro source_alarms(all_runs, sources) as table
    select * from stale_source_alarm(all_runs, sources)
    union all by name
    select * from read_in_part_alarm(all_runs, sources)
