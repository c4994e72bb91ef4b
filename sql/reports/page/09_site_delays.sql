-- Attempts by site.
select label as site, * exclude (dimension, label)
from delay_breakdown
where dimension = 'site'
order by attempts desc
