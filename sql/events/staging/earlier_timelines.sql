-- One row per stored timeline of a changed id.
-- write: scratch
-- runs before: timelines
select job_key, node, is_frozen from rows_of_jobs('internal.timelines', 'changed_ids') as timelines
