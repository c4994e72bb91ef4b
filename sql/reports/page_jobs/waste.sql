-- Ended jobs, with their hours.
select schedd, cluster_id, proc_id, owner, accounting_group, site, columns('_core_hours') from job_waste
order by all
