-- One row per output or error file that is named in the ad of a held, removed or failed job.
-- write: merge by (global_job_id, role) prefer (stream desc)
-- column role: stderr or stdout; no_stderr or no_stdout where the file was not read.
select * exclude (dag_path) from staged_job_outputs
