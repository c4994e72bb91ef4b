-- One row per DAG and event log that may hold its jobs.
-- write: replace by (dag_path, log_path)
-- forget: by (dag_path) in staged_moved_dags
-- about dag: dag_path
-- follows dagman log: log_path
select distinct dag_path, log_path from staged_logs
