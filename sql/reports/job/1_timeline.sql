-- Timeline.
-- layout: own
select happened_at, source, what, detail
from job_story
where is_chosen_job($job, global_job_id, schedd, cluster_id, proc_id)
order by happened_at, place, source
