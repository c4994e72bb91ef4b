-- One row per PARENT ... CHILD statement. Every child waits for every parent.
-- write: replace by (dag_path) in new_structures
-- forget: by (dag_path) in staged_moved_dags
select * exclude (stream) from staged_links
semi join new_structures using (stream)
