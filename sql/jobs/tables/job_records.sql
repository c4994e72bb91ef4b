-- One row per job that left the queue. The columns stream and position locate its ad in the lake.
-- write: replace by (stream, position) in outdated_ads
-- forget: by (stream) in replaced_streams
-- about job: cluster_id, proc_id
-- follows distant cluster: cluster_id
-- read back: global_job_id varchar, schedd varchar, cluster_id bigint, proc_id bigint, owner varchar,
--   submitted_at timestamptz, ended_at timestamptz, attributes integer, stream bigint, position bigint
-- first columns: global_job_id, schedd, cluster_id, proc_id, owner, accounting_group, status, exit_code, exit_signal,
--   submitted_at, started_at, last_started_at, ended_at, site, execute_host, universe, job_type, workflow,
--   executable, batch_name, dag_path, node, dagman_cluster_id, is_dagman, submitter_job_id, routed_from, starts,
--   holds, is_removed_while_held, hold_code, hold_reason, remove_reason, wall_seconds, last_wall_seconds,
--   committed_seconds, cpu_seconds, request_cpus, allocated_cpus, cpus_usage, request_memory_mb, allocated_memory_mb,
--   memory_usage_mb, is_memory_request_derived, request_disk_kb, allocated_disk_kb, disk_usage_kb, request_gpus,
--   allocated_gpus, gpus_usage, other_resources
-- column attributes: How many attributes the ad has.
-- column has_repeats: Whether it has some attribute twice.
with newest as (
    select
        * replace (
            job_id_or_stand_in(global_job_id, cluster_id, proc_id, submitted_at) as global_job_id,
            -- A completed job that was left in the queue leaves it by being removed. It still counts as completed.
            case when status_code = 3 and usage.last_status_code = 4 then 4 else status_code end as status_code
        )
    from staged_jobs
    anti join outdated_ads using (stream, position)
),

homes as (
    select schedd as dag_schedd, machine as dag_machine from internal.schedd_machines
)

select
    newest.* exclude (
        status_code, is_signalled, exit_code, exit_signal, slot, nodes_log,
        user_cpu_seconds, system_cpu_seconds, memory_usage_mb, cpus_usage, gpus_usage
    ),
    job_id_schedd(global_job_id) as schedd,
    case when status_code = 4 then 'completed' when status_code is not null then 'removed' end as status,
    -- A removed job may still carry the exit of an earlier attempt.
    case when status_code = 4 and is_signalled is not true then exit_code end as exit_code,
    case when status_code = 4 and is_signalled then exit_signal end as exit_signal,
    slot_host(slot) as execute_host,
    path_on(homes.dag_machine, nodes_log_dag(nodes_log)) as dag_path,
    coalesce(executable like '%dagman' or executable like '%dagman.exe', false) as is_dagman,
    coalesce(status_code = 3 and usage.last_status_code = 5, false) as is_removed_while_held,
    user_cpu_seconds + coalesce(system_cpu_seconds, 0) as cpu_seconds,
    -- Every process uses some memory, so 0 means that the job ended before its usage was measured.
    nullif(memory_usage_mb, 0) as memory_usage_mb,
    case when cpus_usage > 0 or memory_usage_mb > 0 then cpus_usage end as cpus_usage,
    case when gpus_usage > 0 or memory_usage_mb > 0 then gpus_usage end as gpus_usage
from newest
left join homes on job_id_schedd(newest.global_job_id) = homes.dag_schedd
