-- Use against request.
-- layout: own
select resource, unit, used, requested, allocated, assigned
from resource_usage
where is_chosen_job(global_job_id, schedd, cluster_id, proc_id)
order by resource
