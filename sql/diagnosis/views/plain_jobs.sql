-- One row per record of a job that is in no known DAG. While there is none, plain_diagnoses need not be planned.
with seen as (
    select node, cluster_id from internal.timelines
    where managed_dag_path is null or hold_reason is not null
    union all
    select node, cluster_id from internal.job_records
    union all
    select node, cluster_id from internal.queue_records
)

select * from seen
anti join internal.dagman_attempts using (node, cluster_id)
