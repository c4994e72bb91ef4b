-- Use against quota.
-- layout: own
with by_negotiator as (
    select lower(name) as acct_group, pool, avg(quota) as quota, min(sampled_at) as first_at, max(sampled_at) as last_at
    from internal.fair_share
    where is_group and name <> '<none>' and getvariable('owner') is null and is_own_share(name, true)
    group by acct_group, pool, negotiator
),

-- Of a group that several pools or negotiators report, it is not known which quota its jobs ran under.
quotas as (
    select
        acct_group,
        max(quota) as quota,
        date_trunc('hour', min(first_at)) as from_at,
        date_trunc('hour', max(last_at)) as until_at,
        (epoch(until_at) - epoch(from_at)) / 3600 as hours
    from by_negotiator
    group by acct_group
    having count(*) = 1 and hours > 0
)

select
    quotas.acct_group,
    quotas.quota,
    coalesce(sum(demand.used_cores), 0) / quotas.hours as used_cores,
    coalesce(sum(demand.waiting_cores), 0) / quotas.hours as waiting_cores,
    ratio(coalesce(sum(demand.used_cores), 0) / quotas.hours, quotas.quota) as of_quota_share,
    quotas.from_at::date as first_day,
    quotas.until_at::date as last_day
from quotas
left join internal.hourly_demand_kept as demand
    on
        -- A group's quota includes those of its subgroups.
        is_in_group(demand.acct_group, quotas.acct_group)
        and quotas.from_at <= demand.hour and quotas.until_at > demand.hour
group by quotas.acct_group, quotas.quota, quotas.hours, quotas.from_at, quotas.until_at
order by quotas.acct_group
