-- One row per attempt that an event log shows, or showed until it was forgotten, for a job in changed_jobs.
-- write: scratch
with changed as ( -- noqa: ST03
    select * from rows_of_jobs('internal.timelines', 'changed_jobs') as timelines
),

logged as materialized (
    select * from attempts_in_logs('changed')
),

forgotten as materialized (
    select * from rows_of_jobs('internal.forgotten_attempts', 'changed_jobs') as forgotten_attempts
),

-- A job's ad may have arrived only after its events were forgotten. Without ads, the schedd's name was a guess, so an
-- ad of another schedd also fits if its times do.
late_ads as (
    select
        forgotten.job_key,
        arg_min(
            ads.global_job_id,
            (forgotten.schedd is distinct from ads.schedd, abs(epoch(forgotten.logged_at) - epoch(ads.submitted_at)))
        ) as global_job_id
    from forgotten
    inner join ad_attempts as ads using (cluster_id, proc_id)
    where
        forgotten.global_job_id is null
        and epoch(forgotten.first_event_at) between epoch(ads.submitted_at) - 5 and epoch(ads.seen_at) + 5
        and (
            forgotten.schedd = ads.schedd
            or abs(epoch(forgotten.logged_at) - epoch(ads.submitted_at)) <= 2
            or abs(epoch(coalesce(forgotten.input_started_at, forgotten.started_at)) - epoch(ads.started_at)) <= 2
            or abs(epoch(forgotten.ended_at) - epoch(ads.ended_at)) <= 2
        )
    group by forgotten.job_key
),

-- A forgotten job has events again if its log was read once more, or went on. The events at hand, and each stream of
-- forgotten attempts, are then readings of the same job, which may overlap.
readings as (
    select * from forgotten
    union all by name
    select * from logged
    semi join forgotten using (cluster_id, proc_id)
),

identified as (
    select
        readings.* exclude (global_job_id),
        coalesce(max(readings.global_job_id) over (partition by job_key), late_ads.global_job_id) as global_job_id
    from readings
    left join late_ads using (job_key)
),

with_job as (
    select *, hash(coalesce(global_job_id, job_key::varchar)) as job from identified
),

-- A reading that begins with the end of an attempt continues the attempt that was running before.
started as (
    select
        *,
        coalesce(
            started_at,
            case
                when attempt = 1 and logged_at is null then max(started_at) over (
                    partition by job order by coalesce(started_at, ended_at)
                )
            end,
            ended_at
        ) as known_by
    from with_job
),

numbered as (
    select
        *,
        row_number() over (partition by job, stream, job_key, known_by order by attempt) as occurrence,
        (ended_at is not null, last_event_at, stream is null) as fullness,
        arg_min(job_key, (first_event_at, job_key)) over of_job as first_key,
        max(schedd) over of_job as any_schedd,
        min(logged_at) over of_job as first_logged_at,
        arg_max_null(job_ended_at, last_event_at) over of_job as last_ended_at
    from started
    window of_job as (partition by job)
),

joined as (
    select
        job,
        row_number() over (partition by job order by min((first_event_at, attempt))) as attempt,
        any_value(first_key) as job_key,
        any_value(any_schedd) as schedd,
        any_value(first_logged_at) as logged_at,
        any_value(last_ended_at) as job_ended_at,
        arg_max(
            columns(
                * exclude (
                    job, attempt, job_key, schedd, logged_at, job_ended_at, first_key, any_schedd, first_logged_at,
                    last_ended_at, known_by, occurrence, fullness, stream
                )
            ),
            fullness
        )
    from numbered
    group by job, known_by, occurrence
)

select hash(coalesce(global_job_id, job_key::varchar)) as job, * from logged
anti join forgotten using (cluster_id, proc_id)
union all by name
select * from joined
