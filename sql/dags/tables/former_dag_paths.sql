-- One row per DAG and other path that it had: where it ran, or was read before it moved.
-- write: replace by (dag_path, former_path)
-- forget: by (dag_path) in staged_moved_dags
select distinct dag_path, former_path from staged_former_paths
