-- One row per job id whose events are processed again in this wave (one step of a load).
-- write: view
select cluster_id, proc_id from touched_ids
union all
select cluster_id, proc_id from renamed_ids
