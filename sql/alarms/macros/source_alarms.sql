-- The alarms that judge the latest harvest, by tables like ingest_runs and source_health. The morning's reports pass
-- those of the lake, which can be ahead of the warehouse.
create macro source_alarms(all_runs, sources) as table
    select * from stale_source_alarm(all_runs, sources)
    union all by name
    select * from read_in_part_alarm(all_runs, sources)
