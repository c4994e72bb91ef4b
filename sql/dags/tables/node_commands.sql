-- One row per attempt of a node whose job went wrong, with some of its submit commands as they were last read.
-- write: merge by (dag_path, execution_key, node, attempt) prefer (stream desc)
-- forget: by (dag_path) in staged_moved_dags
-- column set_by_vars: The names of the submit commands that a VARS line sets.
select * from staged_commands
