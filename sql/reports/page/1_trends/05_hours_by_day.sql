-- Core-hours by accounting group, else owner.
-- layout: own
with used as (
    select day, coalesce(acct_group, owner, 'unknown') as who, sum(core_hours) as core_hours from usage_daily
    group by all
),

ranked as (
    select who, row_number() over (order by sum(core_hours) desc, who asc) as place, count(*) over () as names
    from used
    group by who
)

select
    used.day,
    case when ranked.place <= 5 or ranked.names = 6 then who else concat(ranked.names - 5, ' others') end as used_by,
    round(sum(used.core_hours), 3) as core_hours
from used
inner join ranked using (who)
group by used.day, used_by
order by least(min(ranked.place), 6), used.day
