-- Delays of the 50 busiest sites, hosts and owners, and of the last 50 days.
-- layout: own
-- rows: all
select * from delay_breakdown
qualify
    row_number() over (
        partition by dimension order by case when dimension = 'day' then label end desc, attempts desc, label asc
    ) <= 50
order by dimension, label
