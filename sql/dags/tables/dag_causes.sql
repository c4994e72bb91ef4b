-- One row per node that is a root cause in a DAG's latest execution.
-- write: replace by (dag_path) in changed_dags
-- forget: by (dag_path) in staged_moved_dags
with alike as (
    select dag_path, upstream, count(*) as nodes from blocked_nodes
    group by dag_path, upstream
)

select
    root_causes.dag_path,
    root_causes.node,
    root_causes.attempt,
    case
        when root_causes.has_dag_file then coalesce(sum(alike.nodes * get_bit(alike.upstream, root_causes.place)), 0)
    end::bigint as blocked_nodes
from root_causes
left join alike using (dag_path)
group by root_causes.dag_path, root_causes.node, root_causes.attempt, root_causes.has_dag_file
