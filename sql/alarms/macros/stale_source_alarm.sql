-- One row per source that failed at its last run, or was last read too long ago.
-- The arguments name tables with the columns of ingest_runs and source_health.
create macro stale_source_alarm(all_runs, sources) as table
    select
        1 as urgency,
        'ingest' as topic,
        'harvest' as kind,
        1 as how_many,
        case when error is null then 'Source is stale' else 'Source failed' end as what,
        concat(source, ': ', coalesce(error, printf('last read %.0f h ago', (epoch(now()) - epoch(read_at)) / 3600)))
            as detail,
        'select * from source_health where source = ' || quoted(source) as query
    from query_table(sources) as source_health
    -- A path given on the command line is never stale, but is reported if it failed in the latest harvest.
    where
        is_stale or (
            error is not null
            and checked_at = (select max(ingest_runs.ended_at) from query_table(all_runs) as ingest_runs)
        )
