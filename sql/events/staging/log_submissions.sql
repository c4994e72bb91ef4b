-- One row per log and job whose submit event is in that log. If is_sole is true, no other job in that log can have the
-- same id, so all of the log's events with that id belong to this job.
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
    -- Several schedds may write to the global EventLog, and the other job's submit event may have been rotated away. So
    -- an id that several jobs share is always ambiguous in that log.
    having count(*) > 1 or log_key = 0
)

select held.*, crowded.is_crowded is null as is_sole
from held
left join crowded using (log_key, cluster_id, proc_id)
