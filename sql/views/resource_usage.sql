-- One row per job and resource. The last terminate or evict event speaks first, and the job's ad fills its blanks.
with last_tables as (
    select job_key, ended_at, resources
    from internal.logged_attempts
    where resources is not null
    qualify row_number() over (partition by job_key order by attempt desc) = 1
),

logged as (
    select
        coalesce(timelines.global_job_id, timelines.job_key::varchar) as job,
        timelines.global_job_id,
        timelines.schedd,
        timelines.cluster_id,
        timelines.proc_id,
        timelines.owner,
        node_jobs.dag_path,
        last_tables.ended_at,
        -- No process fits in no memory: without a reading of that, the job ended before it was sampled.
        len(list_filter(last_tables.resources, lambda item: item.resource = 'memory' and item.used > 0)) > 0
            as is_sampled,
        unnest(last_tables.resources, recursive := true)
    from last_tables
    inner join internal.timelines using (job_key)
    left join internal.node_jobs using (job_key)
),

advertised as (
    select
        global_job_id as job,
        global_job_id,
        schedd,
        cluster_id,
        proc_id,
        owner,
        dag_path,
        ended_at,
        is_memory_request_derived,
        unnest(
            list_concat(
                other_resources,
                [
                    row('cpus', cpus_usage, request_cpus, allocated_cpus, null),
                    row('memory', memory_usage_mb, request_memory_mb, allocated_memory_mb, null),
                    -- Until a job has run, DiskUsage is only the size of its input.
                    row(
                        'disk', case when started_at is not null then disk_usage_kb end,
                        request_disk_kb, allocated_disk_kb, null
                    ),
                    row('gpus', gpus_usage, request_gpus, allocated_gpus, null)
                ]::struct(resource varchar, used double, requested double, allocated double, assigned varchar)[]
            ),
            recursive := true
        )
    from jobs
),

merged as (
    select
        coalesce(advertised.schedd, logged.schedd) as schedd,
        coalesce(advertised.cluster_id, logged.cluster_id) as cluster_id,
        coalesce(advertised.proc_id, logged.proc_id) as proc_id,
        coalesce(advertised.global_job_id, logged.global_job_id) as global_job_id,
        coalesce(advertised.owner, logged.owner) as owner,
        coalesce(logged.dag_path, advertised.dag_path) as dag_path,
        coalesce(advertised.ended_at, logged.ended_at) as ended_at,
        resource,
        case resource when 'memory' then 'mib' when 'gpusmemory' then 'mib' when 'disk' then 'kib' else 'count' end
            as unit,
        coalesce(case when logged.used > 0 or logged.is_sampled then logged.used end, advertised.used) as used,
        coalesce(logged.requested, advertised.requested) as requested,
        coalesce(logged.allocated, advertised.allocated) as allocated,
        coalesce(logged.assigned, advertised.assigned) as assigned,
        resource = 'memory' and advertised.is_memory_request_derived is true as is_request_derived
    from logged
    full join advertised using (job, resource)
)

select * from merged
-- Every slot lists every resource of its machine, mostly with nothing.
where
    coalesce(greatest(used, requested, allocated), 0) > 0
    and in_scope(ended_at, schedd, owner, dag_path)
