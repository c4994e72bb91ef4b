-- One row per source that could be read only in part. One more row covers the unreadable logs and DAG files that are in
-- no source, and were found through a job's ad.
-- An unreadable file is reported for as long as it stays unreadable, and a record that is lost for good for one day.
-- The arguments name tables with the columns of ingest_runs and source_health.
create macro read_in_part_alarm(all_runs, sources) as table
    with unread as (
        select problems.path, problems.reason, problems.run
        from internal.problems
        left join internal.streams using (stream)
        where
            problems.kind = 'record' and problems.resolved_at is null
            and (
                problems.code = 'file_unreadable'
                or problems.first_seen_at > (
                    select max(runs.ended_at) - interval 23 hour from query_table(all_runs) as runs
                )
            )
            -- Ignore an unfinished record in a file that changed shortly before the run, as it is still being written.
            and (
                problems.code in ('record_unfinished', 'line_unfinished')
                and streams.modified_at > (
                    select runs.started_at - interval 10 minute from query_table(all_runs) as runs
                    where runs.run = problems.run
                )
            ) is not true
    ),

    placed as (
        select unread.path, unread.reason, max(source_health.source) as source, min(unread.run) as run
        from unread
        left join query_table(sources) as source_health on starts_with(unread.path, source_health.source)
        group by unread.path, unread.reason
    )

    select
        case when source is null and (path like '/%' or path like '%:/%') then 3 else 1 end as urgency,
        'ingest' as topic,
        case when urgency = 1 then 'harvest' else 'unread_files' end as kind,
        concat('unread part of ', source) as subject,
        count(distinct path) as how_many,
        case when urgency = 1 then 'Source was read in part' else 'Files of jobs that could not be read' end as what,
        min(path || ': ' || reason) as detail,
        concat(
            'select * from ingest_issues where kind = ''record'' and resolved_at is null and run >= ', min(run),
            ' and starts_with(path, ' || nullif(quoted(source), 'null') || ')'
        ) as query
    from placed
    group by source, urgency
