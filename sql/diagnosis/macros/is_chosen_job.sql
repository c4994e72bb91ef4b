-- Whether a row belongs to the job `chosen`, which is a row of the query find_job.
create macro is_chosen_job(chosen, its_id, its_schedd, its_cluster, its_proc) as (
    its_cluster = chosen['cluster_id']::bigint and its_proc = chosen['proc_id']::bigint
    and its_schedd is not distinct from chosen['schedd']::varchar
    and its_id is not distinct from chosen['global_job_id']::varchar
)
