-- What was not read, and gaps. Records that are missing come before notes, and the newest is first.
-- layout: own
select path, code as problem, count(*) as times, min(first_seen_at) as first_seen, min(reason) as example
from ingest_issues
where
    resolved_at is null and (
        code in ('source_failed', 'folder_unreadable', 'file_unreadable', 'link_not_followed', 'history_stopped')
        or kind in ('note', 'view') or (first_seen_at < getvariable('since')::timestamptz) is not true
    )
group by kind, code, path
order by kind in ('source', 'record', 'gap') desc, max(first_seen_at) desc nulls first, path asc, code asc
