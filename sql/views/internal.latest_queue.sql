-- One row per job or job factory in each schedd's latest snapshot.
select queue_records.*
from internal.queue_records
semi join snapshots
    on queue_records.snapshot_at = snapshots.snapshot_at and queue_records.schedd is not distinct from snapshots.schedd
where in_scope(
    queue_records.snapshot_at,
    queue_records.schedd,
    chosen_owner(queue_records.owner, queue_records.acct_user),
    queue_records.dag_path
)
