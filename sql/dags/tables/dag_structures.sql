-- One row per DAG file, with the stream (one harvest's reading of its files) that supplies its nodes and edges. This is
-- the latest reading that included the DAG file itself, so the nodes and edges survive if its owner deletes that file.
-- write: merge by (dag_path) prefer (has_dag_file desc, stream desc)
-- forget: by (dag_path) in staged_moved_dags
-- about dag: dag_path
select dag_path, stream, has_dag_file from staged_readings
where has_executions
