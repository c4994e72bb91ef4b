-- One row per job id whose rows of unserved_waits must be recomputed.
-- write: scratch
select cluster_id, proc_id from changed_jobs
union
select cluster_id, proc_id from staged_queue
where status_code = 1
