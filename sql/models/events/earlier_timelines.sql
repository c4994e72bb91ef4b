-- One row per stored timeline of a changed id.
-- write: scratch
select job_key, node, is_frozen from earlier.timelines
semi join changed_ids using (cluster_id, proc_id)
