-- Ended jobs, with what they asked for and used.
select schedd, cluster_id, proc_id, owner, batch_name, executable, request_cpus, request_memory_mb, memory_usage_mb
from counted_jobs
where not is_dagman
order by all
