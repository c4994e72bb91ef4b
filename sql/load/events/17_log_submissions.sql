-- Which log holds which job's submit event, and whether that alone settles whose the id's events there are.
create or replace temp table log_submissions as
with held as (
    select
        copies.log_key,
        copies.cluster_id,
        copies.proc_id,
        candidates.job_key,
        min(copies.position) as position,
        min(copies.event_at) as submitted_at
    from copies
    inner join candidates
        on
            copies.cluster_id = candidates.cluster_id and copies.proc_id = candidates.proc_id
            and copies.address = candidates.address and copies.event_at is not distinct from candidates.submitted_at
    where copies.event_number in (0, 35)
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
