-- One row per node of a DAG, as of its latest execution.
-- write: replace by (dag_path) in changed_dags
-- forget: by (dag_path) in staged_moved_dags
-- public: yes
-- dated by: started_at
-- days from: dag_nodes.started_at
-- export: daily
-- handed over: is_own_dag(dag_path)
-- column status: done, failed, blocked, waiting, running, held, removed (stopped with the DAG) or ignored (a failed
--   SERVICE node).
-- column kind: job, subdag, final, service or provisioner.
-- column attempts: The node's attempts in that execution.
select
    dag_path,
    node,
    case when blocked_nodes.upstream is not null then 'blocked' else node_states.status end as status,
    kind, attempts, max_retries, started_at, ended_at, submit_file, subdag_path, is_noop
from node_states
left join blocked_nodes using (dag_path, node)
