-- One row per queue snapshot and job or job factory in it. The columns stream and position locate its ad in the lake. A
-- snapshot that was saved in two formats counts once.
-- write: merge by (snapshot_at, schedd, cluster_id, proc_id) prefer (stream desc, position desc)
-- forget: by (stream) in replaced_streams
-- follows distant cluster: cluster_id
-- first columns: snapshot_at, global_job_id, schedd, cluster_id, proc_id, owner, accounting_group, status,
--   status_changed_at, submitted_at, started_at, last_started_at, starts, site, desired_sites, execute_host,
--   universe, job_type, workflow, executable, batch_name, dag_path, node, dagman_cluster_id, submitter_job_id,
--   routed_from, hold_code, hold_reason, remove_reason, max_walltime_minutes, has_cms_task, request_cpus,
--   request_memory_mb, memory_usage_mb, is_memory_request_derived, request_disk_kb, request_gpus, other_resources,
--   unmaterialized_jobs
with homes as (
    select schedd, machine as dag_machine from internal.schedd_machines
)

select
    * exclude (
        global_job_id, status_code, server_time, slot, nodes_log, desired_sites, cms_task, total_procs,
        next_proc_id, hold_code, hold_reason, memory_usage_mb, is_stray, dag_machine
    ),
    job_id_or_stand_in(global_job_id, cluster_id, proc_id, submitted_at) as global_job_id,
    case
        when proc_id is null or proc_id < 0 then 'unmaterialized'
        when status_code between 1 and 10
            then [
                'idle', 'running', 'removed', 'completed', 'held', 'transferring_output', 'suspended', 'failed',
                'blocked', 'preparing'
            ][status_code]
        else 'status_' || status_code
    end as status,
    slot_host(slot) as execute_host,
    path_on(dag_machine, nodes_log_dag(nodes_log)) as dag_path,
    list_sort(list_distinct(regexp_extract_all(desired_sites, '[^,\s](?:[^,]*[^,\s])?'))) as desired_sites,
    cms_task is not null as has_cms_task,
    case when proc_id is null or proc_id < 0 then total_procs - next_proc_id end as unmaterialized_jobs,
    case when status_code = 5 then hold_code end as hold_code,
    case when status_code = 5 then hold_reason end as hold_reason,
    nullif(memory_usage_mb, 0) as memory_usage_mb
from staged_queue
inner join queue_ad_snapshots using (stream, position)
left join homes using (schedd)
