-- One row per source that failed at its last run, and one for all that were last read too long ago, since those have
-- one cause: runs have stopped. A source that was read after the time of the variable `until` is neither.
-- The arguments name tables with the columns of ingest_runs and source_health.
create macro stale_source_alarm(all_runs, sources) as table
    with troubled as (
        select *, (epoch(clock_now()) - epoch(read_at)) / 3600 as unread_hours
        from query_table(sources) as source_health
        where
            (read_at >= getvariable('until')::timestamptz) is not true
            and case
                when error is null
                    then is_stale and unread_hours > (select thresholds.stale_hours from internal.thresholds)
                -- A path given on the command line is never stale, but is reported if it failed in the latest harvest.
                else is_stale or checked_at = (select max(runs.ended_at) from query_table(all_runs) as runs)
            end
    )

    select
        1 as urgency,
        'ingest' as topic,
        'harvest' as kind,
        case when error is null then 'stale sources' else 'failed source ' || source end as subject,
        count(*) as how_many,
        case when max(error) is null then 'Source is stale' else 'Source failed' end as what,
        concat(
            some_names(list(source), 6), ': ', coalesce(max(error), printf('last read %.0f h ago', min(unread_hours)))
        ) as detail,
        'select * from source_health where source in (' || string_agg(quoted(source), ', ' order by source) || ')'
            as query
    from troubled
    group by subject
