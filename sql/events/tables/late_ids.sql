-- One row per job for which an event, or its first ad, arrived after keep_days had deleted its earlier events.
-- Such a job cannot be updated correctly in place. If this table has a row, the warehouse is therefore rebuilt from the
-- lake instead of being published.
-- write: append
-- runs before: timelines
with ads as (
    select global_job_id, cluster_id, proc_id, submitted_at from staged_jobs
    union all
    select global_job_id, cluster_id, proc_id, submitted_at from staged_runs
    union all
    select global_job_id, cluster_id, proc_id, submitted_at from staged_queue
)

select cluster_id, proc_id
from ads
inner join internal.timelines using (cluster_id, proc_id)
where
    timelines.is_frozen and timelines.global_job_id is null
    and ads.submitted_at <= timelines.last_event_at
    and (
        ads.submitted_at >= timelines.first_event_at - interval 1 minute
        or (job_id_schedd(ads.global_job_id) <> timelines.schedd) is not true
    )
union
select cluster_id, proc_id
from instants
inner join internal.timelines using (cluster_id, proc_id)
where timelines.is_frozen and instants.is_new and instants.logged_at < timelines.last_event_at + interval 1 day
