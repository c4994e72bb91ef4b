-- One row per DAG file whose nodes and edges come from a new reading.
-- write: scratch
select dag_path, stream from internal.dag_structures
semi join staged_readings using (stream)
