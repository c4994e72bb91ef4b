-- One row per job that is in job_records more than once.
-- check: stop
select global_job_id from internal.job_records
where
    cluster_id in (
        select newer.cluster_id from internal.job_records as newer
        where newer.stream >= $first_stream
    )
group by global_job_id
having count(*) > 1
