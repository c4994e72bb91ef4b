insert into internal.dag_evidence by name
select * exclude (stream) from staged_evidence
qualify row_number() over (partition by dag_path, execution_key, node, attempt, role order by stream desc) = 1
