-- One row per logged job. Of a routed or forwarded job that is logged twice, the original, whose log has the hand-off.
with doubled as (
    select job_pairs.copy_id as global_job_id from internal.job_pairs
    semi join internal.timelines on job_pairs.original_id = timelines.global_job_id
)

select * from internal.job_delays
anti join doubled using (global_job_id)
