-- Failed jobs.
select schedd, cluster_id, proc_id, owner, site, exit_code, exit_signal, ended_at::date as day from failed_jobs
where not is_dagman and failure in ('exit_code', 'signal')
