-- The same as tables with totals.
-- layout: own
-- rows: per section
with cells as (
    select *, max(jobs) over (partition by section, site) as site_jobs from overview_tables
)

select
    * exclude (site_jobs),
    -- The line of totals comes first, and so has rank 0.
    dense_rank() over (partition by section order by site is null desc, site_jobs desc, site asc) - 1 as row_rank
from cells
order by section, site, job_type
