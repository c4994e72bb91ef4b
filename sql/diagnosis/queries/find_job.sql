-- One row per job with the given cluster and proc, and with the given schedd or GlobalJobId if there is one.
select
    global_job_id, schedd, cluster_id, proc_id, job_key, dag_path, node,
    (
        select max(timelines.managed_dag_path) from internal.timelines
        where timelines.cluster_id = $cluster and timelines.job_key = known_jobs.job_key
    ) as managed_dag_path
from internal.known_jobs
where
    cluster_id = $cluster and proc_id = $proc
    and ($global_job_id is null or global_job_id = $global_job_id)
    and ($schedd is null or schedd = $schedd)
order by submitted_at desc
