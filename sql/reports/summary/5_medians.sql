-- Median delays.
-- layout: own
select *, row_number() over (order by jobs desc, jobmanager asc) as row_rank
from delay_medians
order by jobmanager
