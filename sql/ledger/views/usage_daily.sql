-- One row per day, schedd, owner, accounting group and user, project, site and model of GPU, with the hours for which
-- attempts held slots on that day. Attempts that are still running are included.
-- public: yes
-- write: kept by day
-- dated by: day
-- days from: attempts.slot_started_at to slot_ended_at
-- export: daily
-- handed over: all
-- column day: The day on which the hours were used, in the connection's time zone.
-- column core_hours: Cores of each attempt's slot times its hours.
-- column gpu_hours: GPUs of each attempt's slot times its hours.
-- column cpu_hours: CPU time of the attempts for which it is known, spread evenly over each.
-- column memory_gib_hours: Memory of each attempt's slot, in GiB, times its hours.
-- column estimated_core_hours: The part of core_hours that job ads report but no known attempt explains. These hours
--   are counted from the job's first start.
with narrowed as (
    select
        *,
        greatest(slot_started_at, getvariable('since')::timestamptz) as counted_from,
        least(slot_ended_at, getvariable('until')::timestamptz + interval 1 microsecond) as counted_until
    from internal.counted_attempts
    where
        slot_seconds > 0 and slot_started_at is not null
        and (getvariable('since') is null or slot_ended_at > getvariable('since')::timestamptz)
        and (getvariable('until') is null or slot_started_at <= getvariable('until')::timestamptz)
        and in_scope(counted_from, schedd, owner, acct_user, acct_group, dag_path)
),

-- A machine is taken to have had its first known model from the beginning, and each model until the next was seen.
machines as (
    select
        machine,
        gpu_model,
        case when row_number() over in_order > 1 then seen_at end as from_at,
        lead(seen_at) over in_order as until_at
    from internal.machine_gpus
    window in_order as (partition by machine order by seen_at, gpu_model)
),

dated as (
    select
        narrowed.* replace (
            case when narrowed.gpus > 0 then coalesce(narrowed.gpu_model, machines.gpu_model) end as gpu_model
        ),
        narrowed.counted_from::date as first_day,
        (narrowed.counted_until - interval 1 microsecond)::date as last_day
    from narrowed
    left join machines
        on
            narrowed.execute_host = machines.machine
            and narrowed.slot_started_at >= coalesce(machines.from_at, '-infinity')
            and narrowed.slot_started_at < coalesce(machines.until_at, 'infinity')
),

by_day as (
    select *, first_day + unnest(range(last_day - first_day + 1))::integer as day
    from dated
),

cut as (
    select
        *,
        (
            epoch(case when day = last_day then counted_until else day_start(day + 1) end)
            - epoch(case when day = first_day then counted_from else day_start(day) end)
        ) / 3600 as hours
    from by_day
)

select
    day, schedd, owner, acct_group, acct_user, project, site,
    sum(cores * hours) as core_hours,
    sum(gpus * hours) as gpu_hours,
    sum(cpu_seconds / slot_seconds * hours) as cpu_hours,
    sum(memory_mb / 1024 * hours) as memory_gib_hours,
    sum(case when is_estimate then cores * hours else 0 end) as estimated_core_hours,
    gpu_model
from cut
group by all
