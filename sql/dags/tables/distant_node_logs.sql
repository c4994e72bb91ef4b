-- One row per cluster of a DAG whose jobs' ads give the wrong path for it (logged_dag_path). real_dag_path is the DAG
-- that ran the job. That path is normally derived from the node log's path in the ad, and from the schedd's machine. It
-- is wrong if a setting has moved the node log, or if the DAG was read only on another machine that shares its folder.
-- write: replace all
-- about distant cluster: logged_cluster_id
with distant as (
    select dag_path, execution_key, nodes_log_dag(node_log) as logged_dag_path
    from internal.dagman_executions
    where logged_dag_path <> dag_path
),

sharing as (
    select machine, unnest(readers) as reader from internal.schedd_machines
    where len(readers) > 1
),

read_elsewhere as (
    select
        executions.dag_path,
        executions.execution_key,
        path_on(sharing.machine, local_path(nodes_log_dag(executions.node_log))) as logged_dag_path
    from internal.dagman_executions as executions
    inner join sharing on coalesce(path_machine(executions.dag_path), '') = sharing.reader
    where logged_dag_path not in (select dag_structures.dag_path from internal.dag_structures)
),

misnamed as (
    select * from distant
    union
    select * from read_elsewhere
)

select misnamed.logged_dag_path, dagman_attempts.cluster_id as logged_cluster_id, min(dag_path) as real_dag_path
from misnamed
inner join internal.dagman_attempts using (dag_path, execution_key)
where
    dagman_attempts.cluster_id is not null
    and not exists (
        select 1 from internal.former_dag_paths
        where
            former_dag_paths.dag_path = misnamed.dag_path and former_dag_paths.former_path = misnamed.logged_dag_path
    )
group by all
