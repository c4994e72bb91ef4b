-- Median delays of jobs that succeeded, by jobmanager. The slowest is first.
-- layout: own
select *, coalesce(submit_seconds, 0) + pending_seconds + run_seconds as stacked_seconds
from delay_medians
-- Show this section only if some job went to a grid. Only such jobs have submit_seconds.
where
    exists (
        select 1 from job_delays
        where job_delays.submit_seconds is not null
    )
order by stacked_seconds desc, jobs desc, jobmanager asc
