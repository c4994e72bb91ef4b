-- One row per copy of an event, with its job and schedd. When several logs hold the same event, all copies but one have
-- is_repeat set.
-- write: scratch
with owned as (
    select
        own.* exclude (submitted_from, later_at) replace (coalesce(own.job_key, inferred.job_key) as job_key),
        hash(own.cluster_id, own.proc_id, own.event_number, own.event_at, own.content) as likeness
    from placed_by_own_log as own
    left join placed_by_inference as inferred using (stream, position)
),

in_several_streams as (
    select likeness from owned
    group by likeness
    having min(stream) <> max(stream)
),

-- A job can log identical events within one second, and those are not repeats. Number them, so that the nth in one log
-- is matched with the nth in another.
numbered as (
    select
        *,
        dense_rank() over (
            partition by log_key, job_key, cluster_id, proc_id, event_number, event_at, content
            order by file_key, position
        ) as occurrence
    from owned
    semi join in_several_streams using (likeness)
),

repeats as (
    select stream, position, true as is_repeat
    from numbered
    qualify row_number() over (
        partition by job_key, cluster_id, proc_id, event_number, event_at, content, occurrence
        order by log_key = 0, stream, position
    ) > 1
)

select
    owned.stream,
    owned.position,
    owned.is_new,
    owned.logged_at,
    owned.event_at,
    owned.job_key,
    candidates.schedd,
    repeats.is_repeat is not null as is_repeat
from owned
left join repeats using (stream, position)
left join candidates using (job_key)
