-- Removes what is older than warehouse.keep_days. It is written by hand because it goes by the clock, not by new rows.
-- deletes from: event_copies, queue_records

-- A job whose events leave the warehouse keeps its timeline, which is then never worked out again.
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
    -- The submit event of a cluster dates the wait of the jobs that it has yet to materialize.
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
    -- The ledger works out all attempts of a job again whenever the job changes, and only a snapshot may have one.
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
