-- Jobs by state, site and job type.
-- layout: own
select * from overview
order by state, site, job_type
