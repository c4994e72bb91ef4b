-- What went wrong.
-- layout: own
select * from job_diagnoses
where is_chosen_job(global_job_id, schedd, cluster_id, proc_id)
