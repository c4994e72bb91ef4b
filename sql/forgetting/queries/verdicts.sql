-- One row per ad of an idle job that goes, and of which it is known whether a slot would match it. `demand` leaves out
-- the wait of a job that none would, and a forgotten job has no Requirements from which to work that out again.
select queued.stream, queued.position, unmatched_jobs.is_unmatchable is true as is_unmatchable
from internal.queue_records as queued
semi join due_jobs using (global_job_id)
inner join internal.job_matches using (stream, position)
left join internal.unmatched_jobs using (global_job_id)
where unmatched_jobs.is_unmatchable or job_matches.fitting_slots > 0
