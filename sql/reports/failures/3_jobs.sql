-- With --owner, that user's jobs that are in no known DAG: one example of each kind of trouble in a cluster.
-- layout: own
select *, count(*) over alike as jobs
from job_diagnoses
anti join internal.dagman_attempts using (node, cluster_id)
where getvariable('owner') is not null and not (cause = 'removed' and remedy = 'resume')
window alike as (partition by schedd, cluster_id, cause, remedy, is_queued, signature(headline))
qualify row_number() over (alike order by proc_id) = 1
order by is_queued desc, failed_at desc, cluster_id desc, proc_id asc
