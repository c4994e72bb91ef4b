-- One row per job in each schedd's latest snapshot, if that is current; see `snapshots`.
-- public: yes
-- export: whole
-- handed over: all
select
    latest_queue.* exclude (usage, stream, position, unmaterialized_jobs)
    replace (coalesce(real_dag_path, dag_path) as dag_path)
from internal.latest_queue
left join internal.distant_node_logs on dag_path = logged_dag_path and cluster_id = logged_cluster_id
where status is distinct from 'unmaterialized'
