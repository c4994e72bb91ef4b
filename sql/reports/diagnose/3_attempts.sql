-- Each attempt of the nodes that ever went wrong.
-- layout: own
select * from dag_attempts
where is_dag_in_scope(started_at, schedd, owner, dag_path)
qualify bool_or(cause is not null) over (partition by dag_path, node)
order by dag_path, node, execution, attempt
