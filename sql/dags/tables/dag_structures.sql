-- One row per DAG file: the reading from which its nodes and edges are taken. That is the latest one that had the DAG
-- file, so they stay when its owner deletes it.
-- write: merge by (dag_path) prefer (has_dag_file desc, stream desc)
-- forget: by (dag_path) in staged_moved_dags
-- about dag: dag_path
select dag_path, stream, has_dag_file from staged_readings
where has_executions
