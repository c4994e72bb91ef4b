-- Running jobs.
select schedd, cluster_id, proc_id, owner, workflow, site, execute_host, last_started_at from queued_jobs
where status = 'running'
