-- Gaps of the last week, and what is not read.
-- layout: own
select kind, count(*) as issues, path, min(first_seen_at) as first_seen, min(reason) as example
from ingest_issues
where
    resolved_at is null and (
        code in ('source_failed', 'folder_unreadable', 'file_unreadable', 'link_not_followed', 'history_stopped')
        or kind in ('note', 'view') or (first_seen_at < getvariable('since')::timestamptz) is not true
    )
group by kind, path
order by kind = 'gap' desc, max(first_seen_at) desc nulls first, path asc, kind asc
