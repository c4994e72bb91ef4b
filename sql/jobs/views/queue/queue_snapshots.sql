-- One row per snapshot and queued job.
-- public: yes
-- dated by: snapshot_at
-- days from: queue_records.snapshot_at
-- export: daily
-- handed over: is_own(owner, acct_user, acct_group)
select
    queue_records.* exclude (usage, stream, position, unmaterialized_jobs)
    replace (coalesce(real_dag_path, dag_path) as dag_path)
from internal.queue_records
left join internal.distant_node_logs on dag_path = logged_dag_path and cluster_id = logged_cluster_id
where status is distinct from 'unmaterialized'
