insert into internal.queue_records by name
select
    * exclude (
        global_job_id, status_code, server_time, slot, nodes_log, desired_sites, cms_task, total_procs,
        next_proc_id, hold_code, hold_reason, memory_usage_mb, is_stray
    ),
    job_id_or_stand_in(global_job_id, cluster_id, proc_id, submitted_at) as global_job_id,
    case
        when proc_id is null or proc_id < 0 then 'unmaterialized'
        when status_code between 1 and 7
            then ['idle', 'running', 'removed', 'completed', 'held', 'transferring_output', 'suspended'][status_code]
    end as status,
    slot_host(slot) as execute_host,
    nodes_log_dag(nodes_log) as dag_path,
    list_sort(list_distinct(regexp_extract_all(desired_sites, '[^,\s](?:[^,]*[^,\s])?'))) as desired_sites,
    cms_task is not null as has_cms_task,
    case when proc_id is null or proc_id < 0 then total_procs - next_proc_id end as unmaterialized_jobs,
    case when status_code = 5 then hold_code end as hold_code,
    case when status_code = 5 then hold_reason end as hold_reason,
    nullif(memory_usage_mb, 0) as memory_usage_mb
from staged_queue
inner join new_queue using (stream, position)
