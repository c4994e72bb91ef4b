-- Idle jobs.
select schedd, cluster_id, proc_id, owner, workflow, idle_seconds, coalesce(reason, 'unknown') as reason
from idle_reasons
