-- In all.
-- layout: own
select min(day) as first_day, max(day) as last_day, sum(columns('_hours$'))
from usage_daily
