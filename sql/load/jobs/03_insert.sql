insert into internal.job_records by name
with newest as (
    select * replace (job_id_or_stand_in(global_job_id, cluster_id, proc_id, submitted_at) as global_job_id)
    from staged_jobs
    anti join outdated_ads using (stream, position)
)

select
    * exclude (
        status_code, last_status_code, is_signalled, exit_code, exit_signal, slot, nodes_log,
        user_cpu_seconds, system_cpu_seconds, memory_usage_mb, cpus_usage, gpus_usage
    ),
    job_id_schedd(global_job_id) as schedd,
    case when status_code = 4 then 'completed' when status_code is not null then 'removed' end as status,
    -- A removed job may still carry the exit of an earlier attempt.
    case when status_code = 4 and is_signalled is not true then exit_code end as exit_code,
    case when status_code = 4 and is_signalled then exit_signal end as exit_signal,
    slot_host(slot) as execute_host,
    nodes_log_dag(nodes_log) as dag_path,
    coalesce(executable like '%dagman' or executable like '%dagman.exe', false) as is_dagman,
    coalesce(status_code = 3 and last_status_code = 5, false) as is_removed_while_held,
    user_cpu_seconds + coalesce(system_cpu_seconds, 0) as cpu_seconds,
    -- No process fits in no memory: a zero means that the job ended before it was sampled.
    nullif(memory_usage_mb, 0) as memory_usage_mb,
    case when cpus_usage > 0 or memory_usage_mb > 0 then cpus_usage end as cpus_usage,
    case when gpus_usage > 0 or memory_usage_mb > 0 then gpus_usage end as gpus_usage
from newest
