-- One row per job or job factory in the current snapshots.
select queue_records.*
from internal.queue_records
semi join internal.snapshots
    on
        queue_records.snapshot_at = snapshots.snapshot_at and queue_records.schedd is not distinct from snapshots.schedd
        and snapshots.is_current
where in_scope(
    queue_records.snapshot_at,
    queue_records.schedd,
    queue_records.owner, queue_records.acct_user, queue_records.acct_group,
    queue_records.dag_path
)
