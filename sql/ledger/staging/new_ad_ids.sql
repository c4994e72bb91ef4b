-- One row per job id with a new ad in history or a queue.
-- write: scratch
select cluster_id, proc_id from staged_jobs
union
select cluster_id, proc_id from staged_queue
where proc_id is not null
union
select cluster_id, proc_id from staged_recomputed_ids
