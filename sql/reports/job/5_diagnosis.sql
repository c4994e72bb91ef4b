-- Why its DAG failed.
select * from dag_diagnoses
where
    (dag_path = getvariable('job_dag')::varchar and node = getvariable('job_node')::varchar)
    -- DAGMan's own job gets every cause.
    or dag_path in (
        select timelines.managed_dag_path from internal.timelines
        where timelines.job_key = getvariable('job_key')::ubigint
    )
