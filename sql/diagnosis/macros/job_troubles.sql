-- One row per job that is held, was removed or failed. A job in history is judged by that; any other by the queue or
-- its event log, normally whichever is more recent. The arguments are those of job_diagnoses_of.
create macro job_troubles(only_cluster, up_to) as table
    with ended as (
        select
            global_job_id, failed_jobs.schedd, cluster_id, proc_id, failed_jobs.owner,
            coalesce(real_dag_path, job_records.dag_path) as dag_path,
            job_records.node,
            batch_of(job_records.batch_name, job_records.executable) as batch,
            failed_jobs.exit_code, failed_jobs.exit_signal, failed_jobs.reason, job_records.usage.stderr_file,
            failed_jobs.ended_at as stopped_at,
            failed_jobs.ended_at as known_at,
            'history' as source,
            false as is_queued,
            case failed_jobs.failure
                when 'removed_after_hold' then 'held'
                when 'signal' then 'job_signal'
                when 'exit_code' then 'job_exit'
                else 'removed'
            end as cause
        from internal.failed_jobs
        inner join internal.job_records using (global_job_id, cluster_id, proc_id)
        left join internal.distant_node_logs
            on job_records.dag_path = logged_dag_path and cluster_id = logged_cluster_id
        where
            not failed_jobs.is_dagman
            -- failed_jobs implies this. Said again, it keeps the far more jobs that succeeded out of the join.
            and (
                job_records.status = 'removed'
                or exit_outcome(job_records.exit_code, job_records.exit_signal, success_exit_code) = 'failed'
            )
            and is_of_clusters(cluster_id, only_cluster, up_to)
    ),

    holds as (
        select job_key, max(event_at) filter (where event_number = 12) as held_at
        from internal.event_copies
        where
            event_number in (12, 13)
            and is_of_clusters(cluster_id, only_cluster, up_to)
        group by job_key
        having arg_max(event_number, (event_at, position)) = 12
    ),

    sightings as (
        select
            global_job_id, schedd, cluster_id, proc_id, owner, dag_path, node, hold_code, usage.stderr_file,
            batch_of(batch_name, executable) as batch,
            coalesce(hold_reason, remove_reason) as reason,
            status_changed_at as stopped_at,
            snapshot_at as known_at,
            'queue' as source,
            status = 'held' as is_queued,
            case when status in ('held', 'removed') then status end as cause
        from internal.counted_queue
        where is_of_clusters(cluster_id, only_cluster, up_to)
        union all by name
        select
            timelines.global_job_id, timelines.job_key, timelines.schedd, timelines.cluster_id, timelines.proc_id,
            timelines.owner, node_jobs.dag_path, timelines.node, timelines.hold_code, timelines.exit_code,
            timelines.exit_signal,
            case
                when timelines.exit_signal is not null then 'job_signal'
                when exit_outcome(timelines.exit_code, null, timelines.success_exit_code) = 'failed' then 'job_exit'
                when timelines.terminated_at is not null then null
                when holds.held_at >= coalesce(timelines.last_started_at, holds.held_at) then 'held'
                when timelines.removed_at is not null then 'removed'
            end as cause,
            case cause when 'held' then timelines.hold_reason when 'removed' then timelines.remove_reason end as reason,
            coalesce(timelines.terminated_at, timelines.removed_at, holds.held_at) as stopped_at,
            timelines.last_event_at as known_at,
            'log' as source,
            cause = 'held' and timelines.removed_at is null as is_queued
        from internal.timelines
        left join holds using (job_key)
        left join internal.node_jobs using (job_key)
        where
            is_of_clusters(timelines.cluster_id, only_cluster, up_to)
            and (timelines.managed_dag_path is null or cause = 'held')
            and (cause is not null or timelines.hold_reason is not null)
            and in_scope(
                timelines.last_event_at, timelines.schedd, timelines.owner, timelines.acct_user, timelines.acct_group,
                node_jobs.dag_path
            )
    ),

    in_history as (
        select cluster_id, global_job_id from internal.job_records
        where is_of_clusters(cluster_id, only_cluster, up_to)
    ),

    unended as (
        select
            * replace (
                -- A log names neither.
                max(batch) over (partition by cluster_id, proc_id, global_job_id) as batch,
                max(stderr_file) over (partition by cluster_id, proc_id, global_job_id) as stderr_file
            )
        from sightings
        anti join in_history using (cluster_id, global_job_id)
        -- Prefer a log that shows the job's end, because an ended job may stay in the queue, where no exit is shown.
        qualify row_number() over (
            partition by global_job_id, case when global_job_id is null then job_key end
            order by source = 'log' and not is_queued and cause is not null desc, known_at desc, source desc
        ) = 1
    ),

    troubles as (
        select * from ended
        union all by name
        select * from unended
        where cause is not null
    )

    select troubles.* replace (coalesce(troubles.job_key, timelines.job_key) as job_key)
    from troubles
    left join internal.timelines
        on
            troubles.global_job_id = timelines.global_job_id and troubles.job_key is null
            and is_of_clusters(timelines.cluster_id, only_cluster, up_to)
