-- One row per job id with a new event, a corrected time or a new ad. All that logs say about an id is worked out again
-- together, whichever schedds have used it. That is why loading in pieces gives the same rows as loading at once.
-- write: scratch
-- runs before: event_copies
with ad_ids as ( -- noqa: ST03
    select cluster_id, proc_id from staged_jobs
    union all
    select cluster_id, proc_id from staged_runs
    union all
    select cluster_id, proc_id from staged_queue
)

select cluster_id, proc_id from instants
where is_new and event_number is not null
union
select instants.cluster_id, instants.proc_id
from instants
inner join internal.event_copies using (stream, position)
where not instants.is_new and instants.logged_at is distinct from event_copies.logged_at
union
select cluster_id, proc_id from rows_of_jobs('internal.event_copies', 'ad_ids') as event_copies
union
-- The submit event of a cluster dates the wait of the jobs that were materialized from it.
select cluster_id, proc_id from internal.event_copies
where cluster_id in (
    select staged_events.cluster_id from staged_events
    where staged_events.event_number = 35
)
