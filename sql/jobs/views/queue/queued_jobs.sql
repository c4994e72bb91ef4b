-- One row per job in `queue`, except that a routed or forwarded job whose original and copy are both queued is counted
-- only once. These are the jobs that the reports count.
-- public: yes
select
    counted_queue.* exclude (usage, stream, position, unmaterialized_jobs)
    replace (coalesce(real_dag_path, dag_path) as dag_path)
from internal.counted_queue
left join internal.distant_node_logs on dag_path = logged_dag_path and cluster_id = logged_cluster_id
where status is distinct from 'unmaterialized'
