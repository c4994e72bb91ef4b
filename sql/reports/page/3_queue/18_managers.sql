-- Logged jobs by jobmanager.
-- layout: own
select * from jobmanager_summary
-- Only a job that went to a grid has a submit delay.
where
    exists (
        select 1 from job_delays
        where job_delays.submit_seconds is not null
    )
order by submitted desc, jobmanager asc
