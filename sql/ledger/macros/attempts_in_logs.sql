-- One row per attempt in the logs of the jobs in `logged_jobs`, which names a table of rows of timelines. Columns are
-- named as in ad_attempts, so that the two can be merged.
create macro attempts_in_logs(logged_jobs) as table
    with attempts as (
        select
            timelines.global_job_id,
            timelines.schedd,
            timelines.cluster_id,
            timelines.proc_id,
            timelines.first_event_at,
            timelines.last_event_at,
            timelines.submitted_at as logged_at,
            coalesce(timelines.terminated_at, timelines.removed_at) as job_ended_at,
            case when timelines.handed_off_at is not null then timelines.jobmanager end as grid_site,
            logged_attempts.* exclude (resources, has_resources, end_number, is_last, queued_at),
            case
                when logged_attempts.queued_at = timelines.submitted_at then timelines.queued_at
                else logged_attempts.queued_at
            end as queued_at,
            case
                when logged_attempts.end_number = 9 then 'removed'
                when logged_attempts.end_number = 12 then 'held'
                -- With max_retries, an attempt that failed is logged as an eviction that has an exit.
                when logged_attempts.end_number is not null
                    then coalesce(
                        exit_outcome(
                            logged_attempts.exit_code, logged_attempts.exit_signal, timelines.success_exit_code
                        ),
                        case when logged_attempts.end_number = 5 then 'failed' end,
                        -- A real hold has its own event (012). Without one, a hold code here still means an eviction.
                        nullif(vacate_outcome(logged_attempts.reason_code, null), 'held'),
                        'evicted'
                    )
            end as outcome,
            resource_named(logged_attempts.resources, 'cpus') as cpus,
            resource_named(logged_attempts.resources, 'memory') as memory,
            resource_named(logged_attempts.resources, 'gpus') as gpus
        from query_table(logged_jobs) as timelines
        inner join internal.logged_attempts using (job_key)
    )

    select
        * exclude (cpus, memory, gpus),
        cpus.requested as request_cpus,
        cpus.allocated as allocated_cpus,
        memory.requested as request_memory_mb,
        memory.allocated as allocated_memory_mb,
        memory.used as memory_usage_mb,
        gpus.requested as request_gpus,
        gpus.allocated as allocated_gpus,
        gpus.used as gpus_usage
    from attempts
