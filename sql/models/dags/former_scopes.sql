-- One row per scope and node in which a job that is placed again was until now.
-- write: scratch
select distinct scope, node from earlier.node_places
semi join node_jobs_to_place using (job_key)
