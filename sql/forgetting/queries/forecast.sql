-- One row, with how much is to be forgotten.
with jobs as (
    select submitted_at, seen_at, is_queued, true as has_ad from due_jobs
    union all
    select first_event_at, last_event_at, false, false from due_timelines
    where global_job_id is null
)

select
    count(*) as jobs,
    count(*) filter (where is_queued) as queued_jobs,
    count(*) filter (where not has_ad) as logged_jobs,
    (select count(*) from due_events) as events,
    (select count(*) from due_dags) as dags,
    min(submitted_at) as first_at,
    max(seen_at) as last_at
from jobs
