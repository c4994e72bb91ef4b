-- Median delays of jobs that succeeded.
select *, coalesce(submit_seconds, 0) + pending_seconds + run_seconds as stacked_seconds
from delay_medians
order by jobs desc
