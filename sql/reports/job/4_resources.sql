-- Use against request.
-- layout: own
select resource, unit, used, requested, allocated, assigned
from resource_usage_of(struct_extract($job, 'cluster_id'))
where is_chosen_job($job, global_job_id, schedd, cluster_id, proc_id)
order by resource
