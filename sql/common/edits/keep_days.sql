-- Deletes the events and queue snapshots that are older than the setting warehouse.keep_days. Other tables change only
-- when new rows arrive; this depends on the clock, so its statements are written by hand.
-- deletes from: event_copies, queue_records

-- Freeze the timeline of a job whose events are about to be deleted, because it cannot be computed again.
update internal.timelines set is_frozen = true
where
    not is_frozen and coalesce(terminated_at, removed_at) is not null
    and epoch(last_event_at) < (select epoch(now()) - state.keep_days * 86400 from internal.state);

delete from internal.event_copies
where
    epoch(event_at) < (select epoch(now()) - state.keep_days * 86400 from internal.state)
    and (
        job_key is null
        or job_key not in (
            select timelines.job_key from internal.timelines
            where not timelines.is_frozen
        )
    )
    -- Keep a cluster's submit event (035), because jobs that are materialized later count their wait from it.
    and not (
        event_number = 35 and cluster_id in (
            select timelines.cluster_id from internal.timelines
            where not timelines.is_frozen
        )
    );

delete from internal.queue_records
where
    epoch(snapshot_at) < (select epoch(now()) - state.keep_days * 86400 from internal.state)
    and snapshot_at < (
        select max(snapshot_times.snapshot_at) from internal.snapshot_times
        where snapshot_times.schedd is not distinct from queue_records.schedd and not snapshot_times.is_stray
    )
    -- Keep the snapshots of a queued job's earlier attempts. They may be the only record of those attempts, and the
    -- table attempts is recomputed from all of a job's records whenever the job changes.
    and not (
        last_started_at is not null and exists (
            select 1 from internal.queue_records as recent
            cross join internal.state
            where
                recent.global_job_id = queue_records.global_job_id
                and recent.last_started_at is distinct from queue_records.last_started_at
                and epoch(recent.snapshot_at) >= epoch(now()) - state.keep_days * 86400
        )
    );
