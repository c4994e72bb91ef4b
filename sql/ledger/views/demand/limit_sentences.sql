-- One row per sentence on which resource was the limit in the period, in how many hours, and who waited. With an owner
-- or a group chosen, it names nobody else. It has no rows unless the samples stand for half of the period, and a day.
with hours as materialized (
    select * from internal.shortages
),

demand as (
    select * from internal.hourly_demand_kept
    where in_period(hour)
),

sampled as (
    select sum(hours.hours)::bigint as hours from hours
    where resource = 'cpus'
    having sum(hours.hours) >= greatest(24, (select (epoch(max(hour)) - epoch(min(hour))) / 3600 / 2 from demand))
),

limits as (
    select resource, sum(hours.hours)::bigint as hours, sum(waiting * hours.hours) / sum(hours.hours) as waiting
    from hours
    where is_limit
    group by resource
),

shares as (
    select
        hours.resource,
        demand.acct_group,
        sum(hours.hours * case hours.resource
            when 'cpus' then demand.waiting_cores when 'gpus' then demand.waiting_gpus else demand.waiting_gib
        end) as waited,
        waited / sum(waited) over (partition by hours.resource) as share
    from hours
    inner join demand using (hour)
    where hours.is_limit and (hours.is_for_gpu_jobs or not demand.needs_gpu)
    group by hours.resource, demand.acct_group
),

who as (
    select
        resource,
        case
            when getvariable('owner') is not null then null
            when getvariable('acct_group') is not null
                then printf(
                    ' Jobs of %s made up %.0f%% of that wait.', getvariable('acct_group')::varchar,
                    100 * coalesce(sum(share) filter (where is_own(null, null, acct_group)), 0)
                )
            when count(acct_group) > 0
                then ' Who waited most: ' || array_to_string(list(
                    printf('%s (%.0f%%)', coalesce(acct_group, 'jobs without a group'), 100 * share)
                    order by share desc, acct_group asc
                ) filter (where share >= 0.005)[:3], ', ') || '.'
        end as sentence
    from shares
    group by resource
),

overall as (
    select
        sum(demand.waiting_cores * hours.hours) as waited,
        waited > sum(demand.used_cores * hours.hours) / 4 as is_long
    from hours
    inner join demand using (hour)
    where hours.resource = 'cpus'
),

-- Only a queue shows the jobs that have not started yet. Without one, a full pool may well have had some.
doubt as (
    select
        max(hour) filter (where in_use >= 0.9 * total) > (
            select coalesce(max(times.snapshot_at) + interval 24 hour, '-infinity')
            from internal.snapshot_times as times
            where not times.is_stray
        ) as may_have_waited
    from hours
),

worded as (
    select
        limits.resource,
        limits.hours,
        format('{:,} of the {:,} hours sampled', limits.hours, sampled.hours) as how_long,
        case
            when limits.waiting < 10 then printf('%.1f', limits.waiting) else format('{:,}', limits.waiting::bigint)
        end as amount,
        who.sentence as who_waited
    from limits
    cross join sampled
    left join who using (resource)
)

select
    resource,
    hours,
    concat(
        case resource
            when 'gpus' then printf('GPUs were full for %s, with %s more waited for on average.', how_long, amount)
            when 'cpus' then printf('Cores were full for %s, with %s more waited for on average.', how_long, amount)
            else printf(
                'Cores stood idle for want of memory in %s, with %s GiB more waited for on average.', how_long, amount
            )
        end,
        who_waited
    ) as sentence
from worded
union all
select
    null,
    0,
    case
        when overall.is_long
            then format(
                'In the {:,} hours sampled, jobs waited for {:,.1f} cores on average, though the pool as a whole was'
                || ' not full. Look at their requirements, at quotas, and at machines that refuse them.',
                sampled.hours, overall.waited / sampled.hours
            )
        else format(
            'In the {:,} hours sampled, no resource of the pool as a whole was full while jobs waited for it.',
            sampled.hours
        )
    end
from sampled
cross join overall
cross join doubt
where doubt.may_have_waited is not true and not exists (select 1 from limits)
