-- With --owner, that user's jobs that are in no known DAG, by cluster and cause.
-- layout: own
with own_jobs as ( -- noqa: ST03
    select * from internal.plain_diagnoses
    where getvariable('owner') is not null and not (cause = 'removed' and remedy = 'resume')
)

select * exclude (members) from grouped_diagnoses('own_jobs', 'cluster_id')
order by is_queued desc, last_failed_at desc, cluster_id desc, proc_id asc
