-- One row per job id whose attempts must be recomputed, usually because it has a new ad or event.
-- write: scratch
select cluster_id, proc_id from staged_jobs
union
select cluster_id, proc_id from staged_runs
union
select cluster_id, proc_id from staged_queue
where last_started_at is not null
union
select cluster_id, proc_id from changed_ids
union
select cluster_id, proc_id from staged_forgotten
union
select cluster_id, proc_id from staged_recomputed_ids
