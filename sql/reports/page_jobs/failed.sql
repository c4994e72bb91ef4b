-- Failed jobs.
select schedd, cluster_id, proc_id, owner, site, ended_at, failure, exit_code, exit_signal, reason from failed_jobs
where not is_dagman
order by all
