-- Sources. Those with a fault are first.
-- layout: own
with in_part as (
    select sources.source, min(alarms.detail) as detail from report.sources
    inner join read_in_part_alarm('report.runs', 'report.sources') as alarms
        on alarms.subject = 'unread part of ' || sources.source
    group by sources.source
),

gaps as (
    select sources.source, max(ingest_issues.reason) as reason from report.sources
    inner join ingest_issues on starts_with(ingest_issues.path, sources.source)
    where ingest_issues.kind = 'gap' and (ingest_issues.first_seen_at < now() - interval 7 day) is not true
    group by sources.source
)

select
    source,
    sources.read_at as last_read,
    coalesce(
        sources.error, case when sources.is_stale then 'stale' end, 'read in part: ' || in_part.detail,
        'has a gap: ' || gaps.reason, 'ok'
    ) as state
from report.sources
left join in_part using (source)
left join gaps using (source)
order by sources.is_stale desc, state = 'ok' asc, sources.checked_at desc, source asc
