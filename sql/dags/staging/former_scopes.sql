-- One row per scope and node to which the jobs in node_jobs_to_place belonged before this update. A scope groups the
-- jobs of one DAG; see node_places.
-- write: scratch
-- runs before: node_places
select distinct scope, node from internal.node_places
semi join node_jobs_to_place using (job_key)
