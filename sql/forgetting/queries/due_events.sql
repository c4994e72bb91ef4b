-- One row per copy of an event that is to be deleted. One that belongs to no known job goes if it is old, or has the id
-- of a job that goes and falls into that job's life. One about a whole cluster stays while a job of that cluster does.
with staying as (
    select job_key, cluster_id from internal.timelines
    anti join due_timelines using (job_key)
),

copies as not materialized (
    select
        stream, position, job_key, schedd, cluster_id, proc_id, event_at, wall_time
    from internal.event_copies
    -- The header of a global EventLog shows whether a rotation was missed.
    where not (event_number = 8 and cluster_id <= 0)
),

loose as materialized (
    select * from copies
    where job_key is null or proc_id < 0
),

lives as (
    select cluster_id, proc_id, schedd, queued_at as from_at, last_event_at as until_at from due_timelines
    union all
    select cluster_id, proc_id, job_id_schedd(global_job_id), submitted_at, seen_at from due_jobs
),

due_loose as (
    select loose.* from loose
    cross join ordered_age
    where epoch(loose.event_at) < ordered_age.before
    union
    select loose.* from loose
    inner join lives using (cluster_id)
    where
        (loose.proc_id < 0 or loose.proc_id = lives.proc_id) and (loose.schedd <> lives.schedd) is not true
        and loose.event_at between lives.from_at - interval 1 minute and lives.until_at + interval 1 minute
)

select stream, position, wall_time from copies
semi join due_timelines using (job_key)
union
select due_loose.stream, due_loose.position, due_loose.wall_time from due_loose
anti join staying on due_loose.cluster_id = staying.cluster_id and due_loose.proc_id < 0
