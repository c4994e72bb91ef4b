-- One row per job id that this wave works out again.
-- write: view
select cluster_id, proc_id from touched_ids
union all
select cluster_id, proc_id from renamed_ids
