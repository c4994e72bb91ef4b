-- The rows of resource_usage: of one cluster, or of all if only_cluster is NULL.
-- The period is first turned into a list of clusters, so that only their rows are read.
create macro resource_usage_of(only_cluster) as table
    with ended as (
        select cluster_id from internal.job_records
        where in_period(ended_at)
        union all
        select timelines.cluster_id from internal.timelines
        semi join internal.logged_attempts
            on timelines.job_key = logged_attempts.job_key and in_period(logged_attempts.ended_at)
    ),

    clusters as materialized (
        select distinct cluster_id from ended
        where only_cluster is null or cluster_id = only_cluster::bigint
    ),

    timelines as materialized (
        select job_key, global_job_id, schedd, cluster_id, proc_id, owner, acct_user, acct_group from internal.timelines
        semi join clusters using (cluster_id)
    ),

    last_tables as (
        select job_key, ended_at, resources
        from internal.logged_attempts
        semi join timelines using (job_key)
        where has_resources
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
            timelines.acct_user,
            timelines.acct_group,
            node_jobs.dag_path,
            last_tables.ended_at,
            -- Every process uses some memory, so a job with no memory reading ended before its usage was measured.
            len(list_filter(last_tables.resources, lambda item: item.resource = 'memory' and item.used > 0)) > 0
                as is_sampled,
            unnest(last_tables.resources, recursive := true)
        from last_tables
        inner join timelines using (job_key)
        left join internal.node_jobs using (job_key)
    ),

    -- Find the rows by rowid first. Otherwise DuckDB would read the column other_resources of nearly every row.
    ads as (
        select * from internal.job_records
        where rowid in (
            select found.rowid from internal.job_records as found
            semi join clusters using (cluster_id)
        )
    ),

    advertised as (
        select
            global_job_id as job,
            global_job_id,
            schedd,
            cluster_id,
            proc_id,
            owner,
            acct_user,
            acct_group,
            coalesce(real_dag_path, dag_path) as dag_path,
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
        from ads
        left join internal.distant_node_logs on dag_path = logged_dag_path and cluster_id = logged_cluster_id
    ),

    last_attempts as (
        select coalesce(global_job_id, job_key::varchar) as job, slot_seconds, cpu_seconds, has_impossible_cpu, hosts
        from internal.attempts
        semi join clusters using (cluster_id)
        where is_last
    ),

    merged as (
        select
            coalesce(advertised.schedd, logged.schedd) as schedd,
            coalesce(advertised.cluster_id, logged.cluster_id) as cluster_id,
            coalesce(advertised.proc_id, logged.proc_id) as proc_id,
            coalesce(advertised.global_job_id, logged.global_job_id) as global_job_id,
            coalesce(advertised.owner, logged.owner) as owner,
            coalesce(advertised.acct_user, logged.acct_user) as acct_user,
            coalesce(advertised.acct_group, logged.acct_group) as acct_group,
            coalesce(logged.dag_path, advertised.dag_path) as dag_path,
            coalesce(advertised.ended_at, logged.ended_at) as ended_at,
            resource,
            resource_unit(resource) as unit,
            -- Compute the cores used from CPU time where possible. The figure that the slot reports covers only the
            -- last few minutes, and can be 0 for a busy job.
            case
                when resource = 'cpus' and last_attempts.has_impossible_cpu then null
                when resource = 'cpus' and last_attempts.cpu_seconds > 0 and last_attempts.slot_seconds >= 60
                    then last_attempts.cpu_seconds / last_attempts.slot_seconds / last_attempts.hosts
                else coalesce(case when logged.used > 0 or logged.is_sampled then logged.used end, advertised.used)
            end as used,
            coalesce(logged.requested, advertised.requested) as requested,
            coalesce(logged.allocated, advertised.allocated) as allocated,
            coalesce(logged.assigned, advertised.assigned) as assigned,
            resource = 'memory' and advertised.is_memory_request_derived is true as is_request_derived,
            last_attempts.slot_seconds
        from logged
        full join advertised using (job, resource)
        left join last_attempts using (job)
    )

    select * exclude (acct_user, acct_group) from merged
    anti join internal.job_pairs on merged.global_job_id = job_pairs.uncounted_id
    -- A slot lists every resource of its machine, so drop those that the job did not request, get or use.
    where
        coalesce(greatest(used, requested, allocated), 0) > 0
        and in_scope(ended_at, schedd, owner, acct_user, acct_group, dag_path)
