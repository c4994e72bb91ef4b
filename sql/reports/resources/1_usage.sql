-- Use against request, summed over jobs.
-- layout: own
select resource, unit, jobs, measured_jobs as measured, used, requested, allocated, efficiency
from resource_summary
order by resource
