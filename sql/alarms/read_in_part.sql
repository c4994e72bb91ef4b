-- One row per source of which the last day's harvests could not read everything, and one for the logs and DAG files
-- that only a job's ad led to.
with unread as (
    select issues.path, issues.reason, issues.run
    from internal.issues
    inner join ingest_runs using (run)
    left join internal.last_reads using (path)
    left join internal.streams using (stream)
    where
        issues.kind = 'record'
        and ingest_runs.ended_at > (select max(runs.ended_at) - interval 23 hour from ingest_runs as runs)
        -- What could not be opened or finished then has been read since, or reported again.
        and (issues.run < last_reads.run and (issues.position is null or issues.reason like 'unfinished last %'))
        is not true
        and (issues.reason like 'unfinished last record%' and issues.position < streams.read_to) is not true
        -- The last record of a file that is being written is often unfinished.
        and (
            issues.reason like 'unfinished last %' and streams.modified_at > ingest_runs.started_at - interval 10 minute
        ) is not true
),

placed as (
    select unread.path, unread.reason, max(source_health.source) as source, min(unread.run) as run
    from unread
    left join source_health on starts_with(unread.path, source_health.source)
    group by unread.path, unread.reason
)

select
    case when source is null and path like '/%' then 3 else 1 end as urgency,
    'ingest' as topic,
    case when urgency = 1 then 'harvest' else 'unread_files' end as kind,
    count(distinct path) as how_many,
    case when urgency = 1 then 'Source was read in part' else 'Files of jobs that could not be read' end as what,
    min(path || ': ' || reason) as detail,
    concat(
        'select * from ingest_issues where kind = ''record'' and run >= ', min(run),
        ' and starts_with(path, ' || nullif(quoted(source), 'null') || ')'
    ) as query
from placed
group by source, urgency
