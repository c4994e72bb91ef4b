-- What went wrong.
-- layout: own
select * exclude (mending) from job_diagnoses_of(struct_extract($job, 'cluster_id'))
where is_chosen_job($job, global_job_id, schedd, cluster_id, proc_id)
