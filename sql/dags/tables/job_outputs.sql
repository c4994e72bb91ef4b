-- One row per job that was held, removed or failed, and file that its ad names for its output or errors.
-- write: merge by (global_job_id, role) prefer (stream desc)
-- column role: stderr or stdout; no_stderr or no_stdout where the file was not read.
select * exclude (dag_path) from staged_job_outputs
