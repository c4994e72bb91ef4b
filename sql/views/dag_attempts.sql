-- One row per attempt of a node, in every execution.
-- column started_at: When this attempt started.
-- column site: The site in the node's own files, else its job's, else its grid jobmanager.
-- column attempt: Which try of the node in this execution.
with wanted as ( -- noqa: ST03
    -- The export sets this variable, so that a few days cost what they hold.
    select dag_path, node from internal.dagman_attempts
    where getvariable('is_by_day') is null or in_period(started_at)
)

select * exclude (execution_key, global_job_id, job_key, reason, words, is_stderr_unset) from told_attempts('wanted')
