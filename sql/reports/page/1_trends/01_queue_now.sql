-- The queue now.
-- layout: own
select
    count(*) filter (where status = 'running') as running,
    count(*) filter (where status = 'idle') as idle,
    count(*) filter (where status = 'held') as held
from queued_jobs
-- Without a current snapshot the counts are unknown, so return no row rather than zeros.
having exists (
    select 1 from snapshots
    where snapshots.is_current and in_period(snapshots.snapshot_at)
)
