-- One row per problem met while reading or loading records, with its stream. The view ingest_issues shows these
-- together with the warnings of checks.
with issues as (
    select * from internal.issues
    union all by name
    select * from internal.event_issues
),

reports as (
    select
        issues.*,
        resolutions.run as resolved_run,
        coalesce(issues.run, stream_spans.run, streams.run) as reading_run
    from issues
    asof left join internal.resolutions
        on
            issues.code = resolutions.code and issues.path = resolutions.path
            and case when issues.stream is null then -1 else issues.position end = coalesce(resolutions.position, -1)
            and issues.run < resolutions.run
    asof left join internal.stream_spans
        on issues.stream = stream_spans.stream and coalesce(issues.position, 0) >= stream_spans.start
    left join internal.streams on issues.stream = streams.stream
),

-- Each harvest reports a lasting problem again. Merge those reports into one row, until the problem is resolved.
spells as (
    select
        kind,
        code,
        path,
        resolved_run,
        min(reading_run) as first_run,
        max(run) as last_run,
        arg_max({ 'reason': reason, 'position': position, 'stream': stream }, (run, reason, stream)) as latest
    from reports
    group by
        kind, code, path, resolved_run,
        case when stream is not null then position end,
        case when not is_lasting then (run, reason) end
)

-- A harvest may commit several batches, and ingest_runs has only its last. The asof joins find a harvest for the
-- others.
select
    spells.kind,
    spells.path,
    spells.latest.position,
    spells.latest.reason,
    spells.last_run as run,
    spells.code,
    began.ended_at as first_seen_at,
    case when spells.resolved_run is not null then coalesce(ended.ended_at, began.ended_at) end as resolved_at,
    spells.latest.stream
from spells
asof left join internal.ingest_runs as began on spells.first_run <= began.run
asof left join internal.ingest_runs as ended on spells.resolved_run >= ended.run
