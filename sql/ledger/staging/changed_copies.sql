-- One row per row of job_copies where either the copy or its original has a new ad.
-- write: scratch
with changed as ( -- noqa: ST03
    select cluster_id, proc_id from new_ad_ids
    union
    select job_copies.cluster_id, job_copies.proc_id from internal.job_copies
    semi join new_ad_ids
        on job_copies.from_cluster = new_ad_ids.cluster_id and job_copies.from_proc = new_ad_ids.proc_id
)

select * from rows_of_jobs('internal.job_copies', 'changed') as job_copies
