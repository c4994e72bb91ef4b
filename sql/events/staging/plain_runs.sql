-- One row per job in job_events whose one log shows a plain run, in this order: perhaps its submission, any transfer of
-- input, one execution, any transfer of output, and perhaps its termination. Most jobs' logs do. For these,
-- logged_attempts need not put the events in order, which changes none of its rows.
-- write: scratch
with steps as (
    select
        job_key, event_at, stream, position, execute_host, site, gpu_model,
        case
            when event_number = 1 then 3
            when site is not null then -1
            when event_number = 0 then 0
            when event_number = 5 then 6
            when event_number <> 40 then -1
            when message = 'Started transferring input files' then 1
            when message = 'Finished transferring input files' then 2
            when message = 'Started transferring output files' then 4
            when message = 'Finished transferring output files' then 5
        end as step  -- its place in that order; -1 if it has none
    from job_events
    where event_number in (0, 1, 4, 5, 7, 9, 12, 13, 17, 24, 27, 40) or site is not null
),

summed as (
    select
        job_key,
        min(stream) as stream,
        max(case when step = 0 then event_at end) as queued_at,
        max(case when step = 1 then event_at end) as input_at,
        max(case when step = 2 then event_at end) as input_ended_at,
        max(case when step = 3 then event_at end) as started_at,
        min(case when step = 4 then event_at end) as output_started_at,
        min(case when step = 5 then event_at end) as output_ended_at,
        max(case when step = 6 then event_at end) as ended_at,
        max(case when step = 6 then position end) as end_position,
        max(case when step = 3 then position end) as start_position,
        max(execute_host) as execute_host,
        max(site) as site,
        max(gpu_model) as gpu_model
    from steps
    group by job_key
    having
        min(steps.stream) = max(steps.stream) and bool_and(event_at is not null and (step = -1) is not true)
        and count_if(step = 3) = 1 and count_if(step = 0) <= 1 and count_if(step = 6) <= 1
        and (
            max(case when step < 3 then position end) > start_position
            or min(case when step > 3 then position end) < start_position
            or greatest(queued_at, input_at, input_ended_at) > started_at
            or least(output_started_at, output_ended_at, ended_at) < started_at
        ) is not true
)

select
    * exclude (input_at, start_position),
    case when (input_at < queued_at) is not true then input_at end as input_started_at
from summed
