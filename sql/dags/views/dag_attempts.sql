-- One row per attempt of a node, in every execution.
-- public: yes
-- dated by: started_at
-- days from: dagman_attempts.started_at
-- export: daily
-- handed over: is_own_dag(dag_path)
-- export reads: dag_attempts_in_period
-- column started_at: When this attempt started.
-- column site: The site named in the node's own files, or else the job's site, or else its grid jobmanager.
-- column attempt: Which try of the node in this execution.
select * exclude (execution_key, global_job_id, job_key, reason, words, is_stderr_unset)
from attempts_with_evidence('internal.dagman_attempts')
