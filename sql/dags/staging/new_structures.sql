-- One row per DAG file whose nodes and edges are to be replaced, because its files have been newly read.
-- write: scratch
select dag_path, stream from internal.dag_structures
semi join staged_readings using (stream)
