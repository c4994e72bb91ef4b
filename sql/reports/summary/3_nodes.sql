-- Times of each node's jobs; * marks one that was replanned.
-- layout: own
select
    dag_path, node, cluster_id, proc_id, is_replanned, outcome, submitted_at, total_seconds, submit_seconds,
    pending_seconds, run_seconds, kickstart_seconds, jobmanager
from job_delays
where node is not null
order by dag_path, min(cluster_id) over (partition by dag_path, node), node, cluster_id, proc_id
