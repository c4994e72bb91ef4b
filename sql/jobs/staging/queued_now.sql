-- One row per job in its schedd's latest snapshot.
-- write: view
with latest as (
    select
        schedd,
        arg_max(snapshot_at, snapshot_rank(
            snapshot_at, is_stray, is_retirement, (select max(newest_records.newest_at) from internal.newest_records)
        )) as snapshot_at
    from internal.snapshot_times
    group by schedd
)

select * from internal.queue_records
semi join latest
    on queue_records.snapshot_at = latest.snapshot_at and queue_records.schedd is not distinct from latest.schedd
