-- One row per attempt of a node and kind of file that it wrote. What an earlier harvest read is kept, even if a later
-- attempt overwrites the file.
-- write: merge by (dag_path, execution_key, node, attempt, role) prefer (stream desc)
-- forget: by (dag_path) in staged_moved_dags
-- about dag: dag_path
-- column role: stderr, stdout, kickstart, pre_output, post_output or euryale; no_stderr or no_stdout where
--   the file was not read.
select * from staged_evidence
