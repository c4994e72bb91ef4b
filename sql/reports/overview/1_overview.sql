-- Jobs by state, site and job type.
-- layout: own
select *, row_number() over (order by jobs desc, state asc, site asc, job_type asc) as row_rank
from overview
order by state, site, job_type
