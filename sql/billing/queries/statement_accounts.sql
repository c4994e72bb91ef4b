-- One row per group, user and project, with its figures for the statement's month and its hours in the month before.
-- Stored rows are read, which is quick for any owner or group.
with parts as (
    select
        owner, acct_user, acct_group, project, core_hours, gpu_hours, memory_gib_hours, estimated_core_hours
    from internal.usage_daily_kept
    where is_day_in_period(day)
    union all by name
    select owner, acct_user, acct_group, project, core_hours as previous_core_hours from internal.usage_daily_kept
    where
        day >= (getvariable('since')::timestamptz - interval 1 month)::date
        and day < getvariable('since')::timestamptz::date
    union all by name
    select
        owner, acct_user, acct_group, project, jobs, useful_core_hours,
        allocated_core_hours - unmeasured_core_hours as measured_core_hours,
        evicted_core_hours + failed_core_hours as lost_core_hours
    from internal.daily_waste_kept
    where is_by_account and is_day_in_period(day)
    union all by name
    select
        owner, acct_user, acct_group, project, cost,
        case when price is null and item = 'core_hours' then hours end as unpriced_core_hours
    from report.statement_shares
)

select
    acct_group, coalesce(acct_user, owner) as acct_user, project, sum(columns('^(jobs|cost|.*_hours)$')),
    (select statement_month.is_comparable from report.statement_month) as is_comparable
from parts
where is_own(owner, parts.acct_user, acct_group)
group by acct_group, coalesce(parts.acct_user, owner), project
