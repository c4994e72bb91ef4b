-- One row per idle job of the latest snapshots that no slot is known to match. A row changes only when its job's
-- verdict does, so that the days of `demand` need not all be worked out each night.
-- write: replace all
-- about job: cluster_id, proc_id
-- column is_unmatchable: Whether no slot of this pool would match it, and it has no other pool to go to. Otherwise it
--   could not be judged, as on a night without machines.
with sampled as (
    select max(snapshot_at) as heard_at from internal.machine_snapshots
),

-- A forgotten job has no Requirements, but its ad has the verdict that they gave.
idle as (
    select *, case when is_stand_in(owner) then usage.was_unmatchable end as was_unmatchable from queued_now
    where status = 'idle'
)

select
    queued.global_job_id,
    queued.cluster_id,
    queued.proc_id,
    queued.was_unmatchable is true or (
        job_matches.fitting_slots = 0 and job_matches.may_leave is not true and flocking_schedds.schedd is null
        and (len(queued.desired_sites) > 0) is not true
        and abs(epoch(queued.snapshot_at) - epoch(sampled.heard_at)) <= 86400
    ) is true as is_unmatchable
from idle as queued
left join internal.job_matches using (stream, position)
left join internal.flocking_schedds using (schedd)
cross join sampled
where coalesce(queued.was_unmatchable, (job_matches.fitting_slots > 0) is not true)
