-- One row per harvest. A harvest that found nothing new appears only after a later one has found something.
-- write: append
-- public: yes
-- export: whole
-- column status: done, or partial if a source failed.
-- column started_at: When the harvest began.
-- column ended_at: When it had read everything.
-- column dags: DAG runs read.
with issue_counts as (
    select batch, count(*) as issues, count(*) filter (where kind = 'source') as failures
    from staged_issues
    group by batch
)

select
    batch as run,
    harvests.command,
    to_timestamp(harvests.started_at) as started_at,
    to_timestamp(harvests.ended_at) as ended_at,
    case when issue_counts.failures > 0 then 'partial' else 'done' end as status,
    harvests.files,
    harvests.ads,
    harvests.events,
    harvests.dags,
    coalesce(issue_counts.issues, 0) as issues
from staged_harvests as harvests
left join issue_counts using (batch)
