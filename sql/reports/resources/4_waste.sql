-- Hours by owner, group, site and day.
-- layout: own
-- rows: per dimension
select
    *,
    row_number() over (
        partition by dimension
        order by case when dimension = 'day' then try_cast(label as date) end desc, allocated_core_hours desc, label asc
    ) as row_rank
from waste
order by dimension = 'pool' desc, dimension asc, case when dimension = 'day' then label end, allocated_core_hours desc
