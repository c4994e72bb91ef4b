-- Jobs by state, site and job type.
select * from overview
order by state, site, job_type
