-- One row per job that left the queue. A routed or forwarded job has an ad for the original and one for the copy, and
-- is counted only once.
-- public: yes
select jobs.* from internal.jobs
anti join internal.job_pairs on jobs.global_job_id = job_pairs.uncounted_id
where in_scope(jobs.ended_at, jobs.schedd, jobs.owner, jobs.acct_user, jobs.acct_group, jobs.dag_path)
