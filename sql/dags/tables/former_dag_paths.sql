-- One row per DAG and earlier path of it, which is either where it ran or where it was read before being moved.
-- write: replace by (dag_path, former_path)
-- forget: by (dag_path) in staged_moved_dags
select distinct dag_path, former_path from staged_former_paths
