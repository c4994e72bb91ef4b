-- The job ids to work out again. Everything about an id is settled together, whichever schedds have used it.
create or replace temp table dirty_ids as
with ad_ids as (
    select cluster_id, proc_id from staged_jobs
    union all
    select cluster_id, proc_id from staged_runs
    union all
    select cluster_id, proc_id from staged_queue
)

select cluster_id, proc_id from stamped
where is_new
union
select stamped.cluster_id, stamped.proc_id
from stamped
inner join internal.event_copies using (stream, position)
where not stamped.is_new and stamped.logged_at is distinct from event_copies.logged_at
union
select cluster_id, proc_id from internal.event_copies
semi join ad_ids using (cluster_id, proc_id)
