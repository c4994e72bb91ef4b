-- Failed attempts of nodes.
select
    schedd, cluster_id, proc_id, dag_path, node, attempt, headline, signature(headline) as message,
    replace(cause, '_', ' ') as cause
from dag_attempts
where
    result in ('failed', 'held') and is_dag_in_scope(coalesce(ended_at, started_at), schedd, owner, dag_path)
    and not exists (
        select 1 from dag_nodes
        where
            dag_nodes.dag_path = dag_attempts.dag_path and dag_nodes.node = dag_attempts.node
            and dag_nodes.kind = 'subdag' and dag_attempts.cause like 'job%'
    )
-- A copy of a run's folder has the same failures as the original; list each once.
qualify
    cluster_id is null
    or row_number() over (
        partition by schedd, cluster_id, proc_id, node, attempt, started_at, headline order by dag_path
    ) = 1
