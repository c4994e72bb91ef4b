-- Ended jobs.
select schedd, cluster_id, proc_id, owner, coalesce(site, 'unknown') as label, columns('_core_hours') from job_waste
