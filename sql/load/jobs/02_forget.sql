delete from internal.job_records
using new_jobs
where
    job_records.global_job_id = new_jobs.job_id
    and [job_records.stream, job_records.position] <= new_jobs.place
