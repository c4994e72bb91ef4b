delete from internal.queue_records
where
    epoch(snapshot_at) < (select epoch(now()) - state.keep_days * 86400 from internal.state)
    and snapshot_at < (
        select max(snapshot_times.snapshot_at) from internal.snapshot_times
        where snapshot_times.schedd is not distinct from queue_records.schedd and not snapshot_times.is_stray
    )
