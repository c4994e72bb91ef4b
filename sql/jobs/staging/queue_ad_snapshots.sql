-- One row per new ad of a queued job: the schedd and the snapshot to which it belongs.
-- write: scratch
-- runs before: snapshot_times
with first_readings as (
    select min(stream) as stream from internal.streams
    group by path
),

ads as (
    select
        staged_queue.stream,
        staged_queue.position,
        -- The ad of a job factory names no schedd, so take the schedd from the other ads of the same dump.
        coalesce(
            streams.schedd,
            job_id_schedd(staged_queue.global_job_id),
            min(job_id_schedd(staged_queue.global_job_id)) over whole_dump
        ) as schedd,
        -- A single ad, such as a sandbox's .job.ad or the output of condor_q for one job, is not a snapshot of the
        -- whole queue. The exception is a file that overwrites an earlier dump, where the queue has shrunk to one job.
        streams.form <> 'queue' and streams.records <= 2 and count(*) over whole_dump = 1
        and (staged_queue.server_time is null or streams.path like '%.job.ad' or first_readings.stream is not null)
            as is_stray,
        case
            when streams.form = 'queue' then to_timestamp(epoch(streams.modified_at))
            else coalesce(
                staged_queue.server_time,
                min(staged_queue.server_time) over whole_dump,
                case when is_stray then staged_queue.status_changed_at end,
                streams.modified_at
            )
        end as seen_at
    from staged_queue
    inner join internal.streams using (stream)
    left join first_readings using (stream)
    window whole_dump as (partition by staged_queue.stream)
),

moments as (
    select stream, schedd, seen_at from ads
    union
    select stream, schedd, snapshot_at from internal.snapshot_times
    where stream in (select ads.stream from ads)
),

-- The ads of one snapshot have slightly different times, because the schedd takes a while to answer. A gap of 30
-- seconds or more means that another dump was appended to the file.
beginnings as (
    select
        *,
        case when lag(seen_at) over in_order > seen_at - interval 30 second then null else seen_at end as began_at
    from moments
    window in_order as (partition by stream, schedd order by seen_at)
),

grouped as (
    select *, max(began_at) over (partition by stream, schedd order by seen_at) as snapshot_at
    from beginnings
)

select ads.stream, ads.position, ads.schedd, ads.is_stray, grouped.snapshot_at
from ads
inner join grouped
    on ads.stream = grouped.stream and ads.schedd is not distinct from grouped.schedd and ads.seen_at = grouped.seen_at
