insert into internal.dagman_attempts by name
select
    dag_path, execution_key, node, attempt, result, cause, last_stage, cluster_id, started_at, pre_exit_code,
    pre_exit_signal, job_exit_code, job_exit_signal, post_exit_code, post_exit_signal, message, is_abort_trigger,
    is_replayed,
    case when cluster_id is not null then proc_id end as proc_id,
    case when result not in ('running', 'held') then ended_at end as ended_at
from new_attempts
where not is_only_planned
