insert into internal.logged_attempts by name
with turning_points as (
    select job_key, event_number, event_at, execute_host, stream, position
    from job_events
    where event_number in (0, 1, 4, 5, 7, 9, 12, 13, 17, 24, 27)
),

ordered as (
    select
        *,
        count(*) filter (where event_number = 1) over in_order as attempt,
        lag(event_at) over in_order as previous_at,
        row_number() over in_order as place
    from turning_points
    window in_order as (partition by job_key order by event_at, stream, position)
),

attempts as (
    select
        job_key,
        attempt,
        any_value(execute_host) as execute_host,
        min(previous_at) filter (where event_number = 1) as queued_at,
        min(event_at) filter (where event_number = 1) as started_at,
        min(event_at) filter (where event_number in (4, 5, 7, 9, 12, 24)) as first_end_at,
        max(event_at) filter (where event_number = 5) as terminated_at,
        -- An eviction is also logged when a running job is held or removed.
        max(event_number) filter (where event_number in (9, 12)) as stop_number,
        min(event_at) filter (where event_number in (9, 12)) as stopped_at,
        arg_max(stream, place) filter (where event_number in (4, 5)) as stream,
        arg_max(position, place) filter (where event_number in (4, 5)) as position
    from ordered
    group by job_key, attempt
    -- The execute event can be missing.
    having attempt > 0 or terminated_at is not null
),

last_attempts as (
    select job_key, max(attempt) as last_attempt from attempts
    group by job_key
),

endings as (
    select * from job_events
    where event_number in (4, 5)
)

select
    attempts.job_key,
    greatest(attempts.attempt, 1) as attempt,
    attempts.attempt = last_attempts.last_attempt as is_last,
    attempts.execute_host,
    attempts.queued_at,
    attempts.started_at,
    coalesce(attempts.terminated_at, attempts.first_end_at) as ended_at,
    case
        when attempts.terminated_at is not null then 5
        when epoch(attempts.stopped_at) - epoch(attempts.first_end_at) <= 30 then attempts.stop_number
        when attempts.first_end_at is not null or not is_last then 4
    end as end_number,
    endings.exit_code,
    endings.exit_signal,
    endings.core_file,
    endings.run_cpu_seconds,
    endings.total_cpu_seconds,
    endings.run_sent_bytes,
    endings.run_received_bytes,
    endings.total_sent_bytes,
    endings.total_received_bytes,
    endings.resources
from attempts
inner join last_attempts using (job_key)
left join endings using (stream, position)
where attempts.attempt > 0 or is_last
