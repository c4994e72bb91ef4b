-- Delays by where, when and for whom the attempts ran.
-- layout: own
-- rows: per dimension
select
    *,
    row_number() over (
        partition by dimension
        order by case when dimension = 'day' then try_cast(label as date) end desc, attempts desc, label asc
    ) as row_rank
from delay_breakdown
order by dimension, label
