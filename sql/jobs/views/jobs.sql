-- One row per job that left the queue.
-- public: yes
-- dated by: ended_at
-- days from: job_records.ended_at
-- export: daily
-- handed over: is_own(owner, acct_user, acct_group)
select
    job_records.* exclude (attributes, has_repeats, usage, stream, position)
    replace (coalesce(real_dag_path, dag_path) as dag_path)
from internal.job_records
left join internal.distant_node_logs on dag_path = logged_dag_path and cluster_id = logged_cluster_id
