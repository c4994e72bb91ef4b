-- Whether a row is of the job that the variables job_id, job_schedd, job_cluster and job_proc name.
create macro is_chosen_job(its_id, its_schedd, its_cluster, its_proc) as (
    its_cluster = getvariable('job_cluster')::bigint and its_proc = getvariable('job_proc')::bigint
    and its_schedd is not distinct from getvariable('job_schedd')::varchar
    and its_id is not distinct from getvariable('job_id')::varchar
)
