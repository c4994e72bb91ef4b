-- One row per root cause in a DAG's latest execution.
-- public: yes
-- export: whole
-- handed over: all
-- column exit_code: The exit code of the step that the cause names.
-- column exit_signal: The signal that ended the step that the cause names.
-- column attempts: The node's attempts in this execution.
-- column cause: For a node, job_exit, job_signal, pre_script, post_script, submit_failed, held, removed, restarts or
--   subdag. For the DAG itself, dag_invalid, halted, removed or dagman_crash.
-- column advice: What went wrong, with the figures, and what to do. It ends in next_command, if there is one.
-- column remedy: raise_memory, lower_memory, raise_disk, raise_time, raise_cpus, provide_input, write_output,
--   fix_program, fix_script, fix_submit, fix_dag, fix_requirements, fix_image, free_space, renew_credentials, retry,
--   wait, see_subdag, resume or unknown.
-- column next_command: The shell command to run once the fault is mended. Run it on `machine`, if there is one.
-- column site: The site named in the node's own files, or else the job's site, or else its grid jobmanager.
-- column machine: The machine whose lake the DAG's files came from; NULL for this one.
select * from dag_diagnoses_of(null)
order by dag_path asc, blocked_nodes desc, node asc
