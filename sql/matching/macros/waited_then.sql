-- The rows of waiting_jobs for a time in the past. The argument names a table of the idle jobs in the snapshots before
-- that time.
create macro waited_then(in_snapshots) as table
    with queued as (
        select * from internal.queue_records
        where snapshot_at between week_began_at() and pool_now() + interval 192 hour
    ),

    -- Nothing tells when a hold or a deferral ended, so such a job counts only where a snapshot shows it idle.
    held_back as (
        select global_job_id from internal.job_records
        where ended_at > pool_now() and (holds > 0 or hold_code > 0)
        union all
        select global_job_id from queued
        where status = 'held' or hold_code > 0 or usage.deferred_until is not null
    ),

    later as (
        select
            global_job_id, schedd, cluster_id, proc_id, owner, acct_group, acct_user, workflow, universe, queued_at
        from internal.counted_attempts
        anti join held_back using (global_job_id)
        where slot_started_at > pool_now() and not is_estimate
        union all
        select
            queued.global_job_id, queued.schedd, queued.cluster_id, queued.proc_id, queued.owner, queued.acct_group,
            queued.acct_user, queued.workflow, queued.universe,
            greatest(coalesce(queued.status_changed_at, queued.submitted_at), queued.usage.deferred_until)
        from queued
        where queued.status = 'idle' and queued.snapshot_at > pool_now()
    ),

    moves as (
        select global_job_id, slot_started_at as moved_at from internal.attempts
        where slot_started_at between week_began_at() and pool_now()
        union all
        select global_job_id, ended_at from internal.job_records
        where ended_at between week_began_at() and pool_now()
    ),

    candidates as (
        select idle.* from query_table(in_snapshots) as idle
        anti join moves on idle.global_job_id = moves.global_job_id and idle.seen_at < moves.moved_at
        union all by name
        select
            * exclude (universe, queued_at),
            pool_now() as seen_at,
            seconds_between(queued_at, pool_now()) as idle_seconds,
            true as could_start
        from later
        where queued_at <= pool_now() and holds_a_slot(universe) and is_callers(schedd, owner, acct_user, acct_group)
    ),

    -- Only the newest snapshots are matched against slots. What they show to be unmatchable is taken to have been so.
    unmatchable as (
        select queue_records.global_job_id from internal.queue_records
        semi join internal.job_matches
            on
                queue_records.stream = job_matches.stream and queue_records.position = job_matches.position
                and job_matches.fitting_slots = 0
    )

    select * exclude (could_start) replace (max(reason) over of_job as reason) from candidates
    anti join unmatchable using (global_job_id)
    window of_job as (partition by global_job_id, schedd, cluster_id, proc_id)
    qualify
        bool_and(could_start) over of_job
        and row_number() over (of_job order by seen_at desc, idle_seconds asc) = 1
