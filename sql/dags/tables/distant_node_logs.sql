-- One row per cluster of a DAG whose node log is not beside the DAG file, because a setting moved it.
-- A job's DAG is normally derived from the path of the node log in its ad, which in this case gives the wrong path
-- (logged_dag_path). real_dag_path is the DAG that ran the job.
-- write: replace all
-- about distant cluster: logged_cluster_id
with distant as (
    select dag_path, execution_key, nodes_log_dag(node_log) as logged_dag_path
    from internal.dagman_executions
    where logged_dag_path <> dag_path
)

select distant.logged_dag_path, dagman_attempts.cluster_id as logged_cluster_id, min(dag_path) as real_dag_path
from distant
inner join internal.dagman_attempts using (dag_path, execution_key)
where
    dagman_attempts.cluster_id is not null
    and not exists (
        select 1 from internal.former_dag_paths
        where former_dag_paths.dag_path = distant.dag_path and former_dag_paths.former_path = distant.logged_dag_path
    )
group by all
