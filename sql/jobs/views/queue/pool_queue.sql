-- One row per job in the current snapshots that uses or waits for a slot. The variables that choose jobs do not filter
-- it.
select queue_records.*, coalesce(queue_records.acct_user, queue_records.owner) as charged_user
from internal.queue_records
semi join internal.snapshots
    on
        queue_records.snapshot_at = snapshots.snapshot_at and queue_records.schedd is not distinct from snapshots.schedd
        and snapshots.is_current
where holds_a_slot(queue_records.universe)
