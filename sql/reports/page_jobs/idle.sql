-- Idle jobs.
select * from idle_reasons
order by schedd, cluster_id, proc_id
