insert into internal.run_records by name
select
    * exclude (
        global_job_id, attempt, is_signalled, exit_code, exit_signal, exit_report, slot, last_started_at,
        written_at, banner_time, is_epoch, user_cpu_seconds, system_cpu_seconds, memory_usage_mb
    ),
    job_id_or_stand_in(global_job_id, cluster_id, proc_id, submitted_at) as global_job_id,
    job_id_schedd(global_job_id) as schedd,
    attempt,
    slot_host(slot) as execute_host,
    last_started_at as started_at,
    coalesce(written_at, banner_time) as ended_at,
    -- An attempt that was cut short may carry the exit of an earlier one.
    case when is_signalled is not true and coalesce(exit_report like '%OWN_ACCORD%', true) then exit_code end
        as exit_code,
    case when is_signalled and coalesce(exit_report like '%OWN_ACCORD%', true) then exit_signal end as exit_signal,
    user_cpu_seconds + coalesce(system_cpu_seconds, 0) as cpu_seconds,
    nullif(memory_usage_mb, 0) as memory_usage_mb,
    case when is_epoch then 'epoch' else 'startd' end as source
from staged_runs
