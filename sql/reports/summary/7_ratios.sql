-- Involvement and ratios.
-- layout: own
select *, row_number() over (order by succeeded desc, jobmanager asc) as row_rank
from jobmanager_ratios
order by jobmanager
