-- The job.
-- layout: own
select * exclude (job_key) from known_jobs
where is_chosen_job($job, global_job_id, schedd, cluster_id, proc_id)
