-- One row per job with an ad that is to be forgotten, and of which more is stored than a forgotten job keeps.
with ads as not materialized (
    select global_job_id, cluster_id, proc_id, owner, submitted_at, ended_at as seen_at, usage.is_forgotten
    from internal.job_records
    union all
    select global_job_id, cluster_id, proc_id, owner, submitted_at, ended_at, usage.is_forgotten
    from internal.run_records
    union all
    select global_job_id, cluster_id, proc_id, owner, submitted_at, snapshot_at, usage.is_forgotten
    from internal.queue_records
),

due as (
    select global_job_id from ads
    semi join covered_ids using (global_job_id)
    -- A user can give a job any attribute, but not an owner.
    where is_forgotten is not true or (owner is not null and not is_stand_in(owner))
    union
    select global_job_id from due_timelines
    union
    select job from internal.job_outputs
    semi join covered_ids on job_outputs.job = covered_ids.global_job_id
    union
    select ads.global_job_id from ads
    semi join covered_ids using (global_job_id)
    inner join internal.plugin_transfers using (cluster_id, proc_id)
    left join internal.transfer_streams using (stream)
    where
        plugin_transfers.started_at between ads.submitted_at and ads.seen_at
        and (transfer_streams.schedd <> job_id_schedd(ads.global_job_id)) is not true
)

select
    global_job_id, cluster_id, proc_id,
    min(owner) as owner,
    min(submitted_at) as submitted_at,
    max(seen_at) as seen_at,
    global_job_id in (select queue.global_job_id from internal.queue) as is_queued
from ads
semi join due using (global_job_id)
group by global_job_id, cluster_id, proc_id
