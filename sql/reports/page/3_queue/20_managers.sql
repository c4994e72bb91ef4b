-- Logged jobs by jobmanager.
-- layout: own
select * from jobmanager_summary
-- Show this section only if some job went to a grid. Only such jobs have submit_seconds.
where
    exists (
        select 1 from job_delays
        where job_delays.submit_seconds is not null
    )
order by submitted desc, jobmanager asc
