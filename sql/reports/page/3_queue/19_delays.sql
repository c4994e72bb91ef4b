-- Median delays of jobs that succeeded, by jobmanager.
-- layout: own
select *, coalesce(submit_seconds, 0) + pending_seconds + run_seconds as stacked_seconds
from delay_medians
-- Only a job that went to a grid has a submit delay.
where
    exists (
        select 1 from job_delays
        where job_delays.submit_seconds is not null
    )
order by jobs desc, jobmanager asc
