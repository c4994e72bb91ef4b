-- One row per ad that `jobs` shows, among those that may be taken for a job in due_jobs.
select stream, position from internal.job_records
semi join due_jobs using (cluster_id, proc_id)
