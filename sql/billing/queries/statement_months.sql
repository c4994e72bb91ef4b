-- One row for each of the twelve months that end with the statement's, with its hours and how far the records cover it.
-- The schedds that count are those with hours or queued jobs in that month or the one before; of an owner or a group,
-- only theirs, if they have any. The stored rows of usage_daily are read, since no variable narrows those.
-- column days_covered: The days that the history of any of those schedds covers.
-- column lacking_schedds: The schedds whose history lacks some of these days.
with months as (
    select
        (getvariable('since')::timestamptz::date - to_months(back::integer))::date as month,
        last_day(month) as last_day
    from range(12) as months (back)
),

used as materialized (
    select
        date_trunc('month', day)::date as month,
        schedd,
        sum(core_hours) as pool_core_hours,
        sum(gpu_hours) as pool_gpu_hours,
        sum(core_hours) filter (where is_own(owner, acct_user, acct_group)) as own_core_hours,
        sum(gpu_hours) filter (where is_own(owner, acct_user, acct_group)) as own_gpu_hours
    from internal.usage_daily_kept
    where day between (getvariable('since')::timestamptz - interval 12 month)::date and getvariable('until')::date
    group by month, schedd
),

sums as (
    select month, sum(columns('_hours$')) from used
    group by month
),

queued as (
    select snapshot_at, schedd, bool_or(is_own(owner, acct_user, acct_group)) as has_own_jobs
    from internal.queue_records
    where
        snapshot_at between getvariable('since')::timestamptz - interval 12 month and getvariable('until')::timestamptz
        and is_negotiated(universe)
    group by snapshot_at, schedd
),

active as (
    select month, schedd, own_core_hours is not null as has_own_jobs from used
    union all
    select date_trunc('month', snapshot_at::date)::date as month, schedd, has_own_jobs from queued
),

schedds as (
    select months.month, months.last_day, active.schedd
    from months
    inner join active on active.month between months.month - interval 1 month and months.month
    where active.schedd is not null
    group by months.month, months.last_day, active.schedd
    qualify bool_or(active.has_own_jobs) = bool_or(bool_or(active.has_own_jobs)) over (partition by months.month)
),

records as (
    select schedd, min(ended_at) as first_at, max(ended_at) as last_at from internal.job_records
    group by schedd
    union all by name
    select schedd, max(snapshot_at) as last_at, max(snapshot_at) as queue_read_at from internal.snapshot_times
    where not is_stray
    group by schedd
),

ends as (
    select
        schedds.month, schedd, min(records.first_at) as first_at, max(records.last_at) as last_at,
        coalesce(max(records.queue_read_at), '-infinity') as queue_read_at
    from schedds
    left join records using (schedd)
    group by schedds.month, schedd
),

edges as (
    select month, max(first_at) as first_at, min(last_at) as last_at, min(queue_read_at) as queues_read_at from ends
    group by month
),

days as (
    select month, schedd, month + unnest(range(last_day - month + 1))::integer as day from schedds
),

by_day as (
    select
        days.month,
        day,
        bool_or(covered.day is not null) as is_covered,
        list(schedd) filter (where covered.day is null) as missing
    from days
    left join covered_days(getvariable('since')::timestamptz - interval 11 month) as covered using (schedd, day)
    group by days.month, day
),

coverage as (
    select
        month,
        count(*) filter (where is_covered) as days_covered,
        list(day order by day) filter (where not is_covered) as missing_days,
        count(*) filter (where is_covered and missing is not null) as days_lacking,
        list_sort(list_distinct(flatten(list(missing) filter (where is_covered)))) as lacking_schedds
    from by_day
    group by month
)

select
    month,
    month = getvariable('since')::timestamptz::date as is_chosen,
    months.last_day - month + 1 as days_in_month,
    coalesce(coverage.days_covered, 0) as days_covered,
    coverage.missing_days,
    coverage.days_lacking,
    coverage.lacking_schedds,
    (edges.queues_read_at >= day_start(months.last_day + 1)) is true as are_queues_read,
    case when edges.first_at > day_start(month) then edges.first_at end as begins_late_at,
    case when edges.last_at < day_start(months.last_day + 1) then edges.last_at end as ends_early_at,
    (coverage.days_covered = days_in_month and coverage.days_lacking = 0) is true
    and begins_late_at is null and ends_early_at is null as is_whole,
    coalesce(sums.own_core_hours, case when coverage.days_covered > 0 then 0 end) as core_hours,
    coalesce(sums.own_gpu_hours, case when coverage.days_covered > 0 then 0 end) as gpu_hours,
    sums.pool_core_hours,
    sums.pool_gpu_hours
from months
left join sums using (month)
left join coverage using (month)
left join edges using (month)
