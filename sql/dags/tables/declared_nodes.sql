-- One row per node that a DAG file declares.
-- write: replace by (dag_path) in new_structures
-- forget: by (dag_path) in staged_moved_dags
select * exclude (stream, tolerance) from staged_nodes
semi join new_structures using (stream)
