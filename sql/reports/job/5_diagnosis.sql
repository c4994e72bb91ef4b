-- Why its DAG failed.
-- layout: own
select *
from dag_diagnoses_of([struct_extract($job, 'dag_path'), struct_extract($job, 'managed_dag_path')]::varchar[])
where
    (dag_path = struct_extract($job, 'dag_path')::varchar and node = struct_extract($job, 'node')::varchar)
    -- DAGMan's own job gets every cause.
    or dag_path = struct_extract($job, 'managed_dag_path')::varchar
