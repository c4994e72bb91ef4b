-- One row per log and job whose submit event it holds. is_sole says that no other job there has the same id, so that
-- the id's events in that log are this job's.
-- write: scratch
with held as (
    select
        copies.log_key,
        copies.cluster_id,
        copies.proc_id,
        submission_key(copies.submitted_from, copies.cluster_id, copies.proc_id, copies.event_at) as job_key,
        min(copies.position) as position,
        min(copies.event_at) as submitted_at
    from copies
    where copies.submitted_from is not null
    group by all
),

shared_ids as (
    select cluster_id, proc_id, true as is_shared from candidates
    group by all
    having count(*) > 1
),

crowded as (
    select log_key, cluster_id, proc_id, true as is_crowded
    from held
    semi join shared_ids using (cluster_id, proc_id)
    group by all
    -- Any schedd may write to the global log, with or without a submit event that is still there.
    having count(*) > 1 or log_key = 0
)

select held.*, crowded.is_crowded is null as is_sole
from held
left join crowded using (log_key, cluster_id, proc_id)
