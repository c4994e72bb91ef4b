-- One row per job id that has a new event, an event whose time was corrected, or a new ad as well as stored events.
-- All events with such an id are processed again together, even if several schedds have used the id. That is why
-- loading in pieces gives the same rows as loading everything at once.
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
-- Jobs that are materialized from a cluster count their wait from its submit event (035), so a new one affects them
-- all.
select cluster_id, proc_id from internal.event_copies
where cluster_id in (
    select staged_events.cluster_id from staged_events
    where staged_events.event_number = 35
)
