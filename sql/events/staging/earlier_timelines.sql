-- One row per stored row of timelines whose job id is in changed_ids, as it was before this step of the load.
-- write: scratch
-- runs before: timelines
select job_key, node, is_frozen from rows_of_jobs('internal.timelines', 'changed_ids') as timelines
