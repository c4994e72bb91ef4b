-- Failed or removed jobs by cause. The commonest is first. DAGMan's own jobs are left out.
-- layout: own
select
    coalesce('exit code ' || exit_code, 'signal ' || exit_signal, replace(failure, '_', ' ')) as cause,
    count(*) as jobs,
    count(distinct owner) as owners,
    max_by(concat(cluster_id, '.', proc_id), (cluster_id, proc_id), 3) as example_jobs
from failed_jobs
where not is_dagman
group by cause
order by jobs desc, cause asc
