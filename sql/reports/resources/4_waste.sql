-- Hours of the 50 largest owners, groups and sites, and of the last 50 days.
-- layout: own
-- rows: all
select * from waste
qualify
    row_number() over (
        partition by dimension
        order by case when dimension = 'day' then label end desc, allocated_core_hours desc, label asc
    ) <= 50
order by dimension = 'pool' desc, dimension asc, case when dimension = 'day' then label end, allocated_core_hours desc
