-- One row per file that seems to hold only part of a queue. Within 30 seconds another snapshot of the same schedd was
-- saved, with none of the same jobs, and that later snapshot hides this one.
-- check: warn
with saved as (
    select snapshot_times.*, streams.path
    from internal.snapshot_times
    inner join internal.streams using (stream)
    where streams.form not in ('queue', 'retirement') and not snapshot_times.is_stray
),

neighbours as (
    select saved.path, saved.schedd, saved.snapshot_at, later.snapshot_at as later_at
    from saved
    inner join saved as later using (schedd)
    where epoch(later.snapshot_at) - epoch(saved.snapshot_at) between 1 and 30
),

queued as materialized (
    select schedd, snapshot_at, cluster_id, proc_id from internal.queue_records
    where snapshot_at in (select unnest([neighbours.snapshot_at, neighbours.later_at]) from neighbours)
)

select
    'value' as kind,
    'queue_saved_in_parts' as code,
    min(snapshot_at) as first_seen_at,
    path,
    'a queue of the same schedd with other jobs was saved within 30 s, and is a later snapshot;'
    || ' if they are parts of one, join the files' as reason
from neighbours
where
    not exists (
        select 1
        from queued as earlier
        inner join queued as later using (schedd, cluster_id, proc_id)
        where
            earlier.schedd = neighbours.schedd and earlier.snapshot_at = neighbours.snapshot_at
            and later.snapshot_at = neighbours.later_at
    )
group by path
