insert into ingest_runs by name
with issue_counts as (
    select run, count(*) as issues, count(*) filter (where kind = 'source') as failures
    from staged_issues
    group by run
)

select
    staged_harvests.* replace (to_timestamp(started_at) as started_at, to_timestamp(ended_at) as ended_at),
    coalesce(issue_counts.issues, 0) as issues,
    case when issue_counts.failures > 0 then 'partial' else 'done' end as status
from staged_harvests
left join issue_counts using (run)
