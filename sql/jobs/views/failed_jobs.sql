-- One row per job that was removed, died on a signal, or exited with a code other than its success code. A routed or
-- forwarded job is counted only once.
-- public: yes
select
    global_job_id,
    schedd,
    cluster_id,
    proc_id,
    owner,
    site,
    execute_host,
    workflow,
    ended_at,
    is_dagman,
    case
        when is_removed_while_held then 'removed_after_hold'
        when status = 'removed' then 'removed'
        when exit_signal is not null then 'signal'
        else 'exit_code'
    end as failure,
    exit_code,
    exit_signal,
    case when is_removed_while_held then hold_reason when status = 'removed' then remove_reason end as reason
from internal.counted_jobs
where status = 'removed' or exit_outcome(exit_code, exit_signal, success_exit_code) = 'failed'
