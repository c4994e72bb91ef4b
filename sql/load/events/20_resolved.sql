-- Each copy's job and schedd, and whether an earlier log has already given us the event.
create or replace temp table resolved as
with owned as (
    select
        claimed.* exclude (submitted_from, later_at) replace (coalesce(claimed.job_key, inferred.job_key) as job_key),
        hash(claimed.cluster_id, claimed.proc_id, claimed.event_number, claimed.event_at, claimed.content) as likeness
    from claimed
    left join inferred using (stream, position)
),

in_several_streams as (
    select likeness from owned
    group by likeness
    having min(stream) <> max(stream)
),

-- One job can log the same thing twice in a second, so the nth in one log is the nth in another.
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
