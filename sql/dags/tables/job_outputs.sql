-- One row per output or error file of a held, removed or failed job, found from its ad or from its log.
-- write: merge by (job, role) prefer (stream desc)
-- column job: Its GlobalJobId; or, if found from its log, STREAM:POSITION of the event at which it failed.
-- column role: stderr or stdout; no_stderr or no_stdout where the file was not read.
select * exclude (dag_path) from staged_job_outputs
