-- One row per job or job factory in the current snapshots. If both the original and the copy of a routed or forwarded
-- job are queued, only the copy is kept.
with doubled as (
    select job_pairs.original_id as global_job_id from internal.job_pairs
    semi join internal.latest_queue on job_pairs.copy_id = latest_queue.global_job_id
)

select * from internal.latest_queue
anti join doubled using (global_job_id)
