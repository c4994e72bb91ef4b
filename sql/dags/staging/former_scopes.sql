-- One row per scope and node in which a job that is placed again was until now.
-- write: scratch
-- runs before: node_places
select distinct scope, node from internal.node_places
semi join node_jobs_to_place using (job_key)
