-- Why its DAG failed.
-- layout: own
select * from dag_diagnoses
where
    (dag_path = getvariable('job_dag')::varchar and node = getvariable('job_node')::varchar)
    -- DAGMan's own job gets every cause.
    or dag_path = getvariable('job_managed_dag')::varchar
