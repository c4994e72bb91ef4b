-- One row per job id in the warehouse.
select cluster_id, proc_id from internal.job_records
union
select cluster_id, proc_id from internal.run_records
union
select cluster_id, proc_id from internal.queue_records
union
select cluster_id, proc_id from internal.timelines
union
select cluster_id, proc_id from internal.forgotten_attempts
order by cluster_id, proc_id
