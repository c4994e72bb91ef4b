-- One row per problem of journal_problems, however many runs met it, with the columns of ingest_issues.
select
    case when code = 'delivery_failed' then 'delivery' else 'note' end as kind,
    code,
    path,
    first_seen_at,
    arg_max(reason, entry) as reason,
    max(run) filter (where resolved_at is null) as run,
    max(resolved_at) as resolved_at
from internal.journal_problems
group by code, path, first_seen_at
