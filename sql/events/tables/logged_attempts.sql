-- One row per execution attempt seen in a log.
-- write: replace by (job_key) in outdated_timelines
-- about logged job: job_key
-- column end_number: The number of the event that ended the attempt; 4 for any eviction.
with turning_points as (
    select
        job_key, event_number, event_at, execute_host, site, gpu_model, stream, position,
        case when event_number in (4, 12) then coalesce(vacate_code, hold_code) end as code,
        case when event_number in (4, 7, 9, 12, 24, 40) then message end as message,
        event_number not in (28, 40) as is_turn
    from job_events
    anti join plain_runs using (job_key)
    where event_number in (0, 1, 4, 5, 7, 9, 12, 13, 17, 24, 27, 40) or site is not null
),

with_previous as (
    select
        *,
        row_number() over in_order as place,
        lag(case when is_turn then event_at end ignore nulls) over in_order as previous_at,
        lag(case when is_turn then event_number end ignore nulls) over in_order as previous_number,
        -- Input is transferred before the execute event.
        max(event_at) filter (where message = 'Started transferring input files') over in_order as input_started_at,
        max(event_at) filter (where message = 'Finished transferring input files') over in_order as input_ended_at
    from turning_points
    window in_order as (partition by job_key order by event_at, stream, position)
),

numbered as (
    select
        *,
        -- Each execute event begins an attempt. That event can be missing, so a termination that comes more than 30
        -- seconds after an eviction or a release also counts as a new attempt.
        count(*) filter (
            where event_number = 1
            or (event_number = 5 and previous_number in (4, 13) and previous_at < event_at - interval 30 second)
        ) over in_order as attempt,
        count(*) filter (where event_number = 4) over in_order as evictions
    from with_previous
    window in_order as (partition by job_key order by place)
),

-- Only an attempt's first eviction is its own. A job can be evicted again before it next executes, or after it has
-- ended.
attempts as (
    select
        job_key,
        attempt,
        any_value(execute_host) as execute_host,
        any_value(gpu_model) as gpu_model,
        arg_min(site, (event_number = 1, place)) as site,
        min(previous_at) filter (where event_number = 1) as queued_at,
        min(event_at) filter (where event_number = 1) as started_at,
        min(input_started_at) filter (where event_number = 1 and (input_started_at < previous_at) is not true)
            as input_started_at,
        min(input_ended_at) filter (where event_number = 1) as input_ended_at,
        min(event_at) filter (where message = 'Started transferring output files') as output_started_at,
        min(event_at) filter (where message = 'Finished transferring output files') as output_ended_at,
        min(event_at) filter (where event_number in (4, 5, 7, 9, 12, 24)) as first_end_at,
        max(event_at) filter (where event_number = 5) as terminated_at,
        arg_min_null(code, place) filter (where event_number = 4) as vacate_code,
        arg_min(message, place) filter (where event_number in (4, 7, 24) and event_at >= previous_at) as vacate_reason,
        min(evictions - (event_number = 4)::integer) as earlier_evictions,
        arg_min(
            {
                'number': event_number, 'happened_at': event_at, 'code': code, 'reason': message, 'evictions': evictions
            },
            place
        ) filter (where event_number in (9, 12)) as stop,
        arg_max(
            { 'stream': stream, 'position': position }, case when event_number = 5 then place else -place end
        ) filter (where event_number in (4, 5)) as ending
    from numbered
    group by job_key, attempt
    having attempt > 0 or terminated_at is not null
),

judged as (
    select
        *,
        attempt = max(attempt) over (partition by job_key) as is_last,
        case
            when terminated_at is not null then 5
            -- Holding or removing a running job also logs an eviction. The hold or removal is then the real ending.
            when
                (epoch(stop.happened_at) - epoch(first_end_at) <= 30 or stop.code = nullif(vacate_code, 0))
                and stop.evictions - earlier_evictions <= 1
                and (vacate_outcome(vacate_code, null) = 'evicted') is not true
                then stop.number
            when first_end_at is not null or not is_last then 4
        end::smallint as end_number
    from attempts
    union all by name
    select
        * exclude (ended_at, stream, end_position),
        1 as attempt,
        true as is_last,
        ended_at as terminated_at,
        case when ended_at is not null then 5 end::smallint as end_number,
        { 'stream': stream, 'position': end_position } as ending
    from plain_runs
),

endings as (
    select * from job_events
    where event_number in (4, 5)
)

select
    judged.job_key,
    greatest(judged.attempt, 1) as attempt,
    judged.is_last,
    judged.execute_host,
    judged.site,
    judged.gpu_model,
    judged.queued_at,
    judged.started_at,
    coalesce(judged.terminated_at, judged.first_end_at) as ended_at,
    judged.input_started_at,
    seconds_between(judged.input_started_at, judged.input_ended_at) as input_seconds,
    seconds_between(judged.output_started_at, judged.output_ended_at) as output_seconds,
    judged.end_number,
    case judged.end_number when 5 then null when 12 then judged.stop.code else judged.vacate_code end as reason_code,
    case judged.end_number when 5 then null when 4 then judged.vacate_reason else judged.stop.reason end as reason,
    endings.exit_code,
    endings.exit_signal,
    endings.core_file,
    endings.run_cpu_seconds,
    endings.total_cpu_seconds,
    endings.run_sent_bytes,
    endings.run_received_bytes,
    endings.total_sent_bytes,
    endings.total_received_bytes,
    endings.resources,
    endings.resources is not null as has_resources
from judged
left join endings on judged.ending.stream = endings.stream and judged.ending.position = endings.position
where judged.attempt > 0 or judged.is_last
