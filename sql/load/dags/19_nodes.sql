insert into dag_nodes by name
select
    dag_path, node, kind, attempts, max_retries, started_at, ended_at, submit_file, subdag_path, is_noop,
    case when blocked.upstream is not null then 'blocked' else new_nodes.status end as status
from new_nodes
left join blocked using (dag_path, node)
