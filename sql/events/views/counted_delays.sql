-- One row per job seen in a log. If both the original and the copy of a routed or forwarded job are logged, only the
-- original is kept, because its log shows when the job was handed to the grid.
-- public: yes
with doubled as (
    select job_pairs.copy_id as global_job_id from internal.job_pairs
    semi join internal.timelines on job_pairs.original_id = timelines.global_job_id
)

select * from internal.job_delays
anti join doubled using (global_job_id)
