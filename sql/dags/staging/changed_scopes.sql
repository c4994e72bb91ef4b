-- One row per scope and node that has gained, lost or changed a job. A scope groups the jobs of one DAG; see
-- node_places.
-- write: scratch
select scope, node from former_scopes
union
select scope, node from internal.node_places
semi join node_jobs_to_place using (job_key)
