-- Ended jobs.
select schedd, cluster_id, proc_id, owner, site, ended_at, status, exit_code, exit_signal from counted_jobs
where not is_dagman
