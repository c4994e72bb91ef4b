-- One row per row of dag_attempts whose node had an attempt in the period of the variables since and until.
-- The export reads this view, so that exporting a few days does not read all of them.
with wanted as ( -- noqa: ST03
    select dag_path, node from internal.dagman_attempts
    where in_period(started_at)
)

select * exclude (execution_key, global_job_id, job_key, reason, words, is_stderr_unset)
from attempts_with_evidence('wanted')
