-- One row per job that left the queue, less those that only stood for a job on another schedd that we also hold.
with relayed as (
    select submitter_job_id as global_job_id from jobs
    where submitter_job_id is not null
),

routed as (
    select schedd, routed_from from jobs
    where routed_from is not null
)

select jobs.* from jobs
anti join relayed using (global_job_id)
anti join routed on jobs.schedd = routed.schedd and jobs.cluster_id || '.' || jobs.proc_id = routed.routed_from
where in_scope(jobs.ended_at, jobs.schedd, jobs.owner, jobs.dag_path)
