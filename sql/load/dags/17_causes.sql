insert into internal.dag_causes by name
with alike as (
    select dag_path, upstream, count(*) as nodes from blocked
    group by dag_path, upstream
)

select
    new_causes.dag_path,
    new_causes.node,
    new_causes.attempt,
    case
        when new_causes.has_dag_file then coalesce(sum(alike.nodes * get_bit(alike.upstream, new_causes.place)), 0)
    end as blocked_nodes
from new_causes
left join alike using (dag_path)
group by new_causes.dag_path, new_causes.node, new_causes.attempt, new_causes.has_dag_file
