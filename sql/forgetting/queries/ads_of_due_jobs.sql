-- One row per ad in the table `batch` that is about a job in due_jobs. An ad without a GlobalJobId, such as the record
-- of a transfer, is known by its numbers and its time.
-- column is_spare: Whether `jobs` has another ad of the same job in its place.
with own as (
    select batch.place, due_jobs.global_job_id from batch
    inner join due_jobs using (global_job_id)
    union
    select batch.place, due_jobs.global_job_id from batch
    inner join due_jobs using (cluster_id, proc_id)
    left join internal.transfer_streams using (stream)
    where
        batch.global_job_id is null and (batch.owner <> due_jobs.owner) is not true
        and (transfer_streams.schedd <> job_id_schedd(due_jobs.global_job_id)) is not true
        and coalesce(
            batch.submitted_at = due_jobs.submitted_at,
            batch.written_at between due_jobs.submitted_at and due_jobs.seen_at + interval 1 minute,
            true
        )
    union
    select batch.place, due_jobs.global_job_id from batch
    inner join due_jobs using (cluster_id)
    -- A job factory's ad has no ProcId.
    where
        batch.proc_id is null and due_jobs.proc_id is null and batch.submitted_at = due_jobs.submitted_at
)

select batch.place, batch.is_finished and counted.position is null as is_spare, verdicts.is_unmatchable
from batch
semi join own using (place)
left join counted_places as counted using (stream, position)
left join verdicts using (stream, position)
