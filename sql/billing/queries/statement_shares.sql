-- One row per account and line of the statement's charges, with the account's part of that line. An account is an
-- owner, accounting user, group and project. A line is a group, an item and a price. The stored rows of usage_daily are
-- read, since no variable narrows those.
with used as materialized ( -- noqa: ST03
    select day, owner, acct_user, acct_group, project, gpu_model, sum(columns('_hours$'))
    from internal.usage_daily_kept
    where is_day_in_period(day)
    group by day, owner, acct_user, acct_group, project, gpu_model
),

items as (
    select
        day, owner, acct_user, acct_group, project,
        unnest([1, 2, 3]) as place,
        unnest(['core_hours', 'gpu_hours', 'memory_gib_hours']) as item,
        unnest([null, gpu_model, null]) as model,
        unnest([core_hours, gpu_hours, memory_gib_hours]) as hours,
        unnest([core_hour, gpu_hour, memory_gib_hour]) as price
    from with_rate('used', 'report.rates')
),

shares as (
    select
        owner, acct_user, acct_group, project, place, item, model as gpu_model, price,
        min(day) as first_day, max(day) as last_day, sum(hours) as hours
    from items
    where items.hours > 0
    group by owner, acct_user, acct_group, project, place, item, model, price
),

-- Only a line is rounded. Each account pays what it adds to the line's rounded running total, so that the amounts add
-- up in whichever way they are grouped.
running as (
    select
        *,
        round(cost_of(sum(hours) over in_line, price), 2)::decimal(28, 2) as so_far,
        row_number() over in_line as step
    from shares
    window in_line as (partition by acct_group, item, gpu_model, price order by acct_user, project, owner)
)

select
    * exclude (so_far, step),
    so_far - coalesce(lag(so_far) over (partition by acct_group, item, gpu_model, price order by step), 0) as cost
from running
qualify is_own(owner, acct_user, acct_group)
