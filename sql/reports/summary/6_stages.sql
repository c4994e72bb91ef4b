-- The spread of each stage.
-- layout: own
-- rows: per stage
select *, row_number() over (partition by stage order by jobs desc, jobmanager asc) as row_rank
from delay_percentiles
order by stage, median_seconds, jobmanager
