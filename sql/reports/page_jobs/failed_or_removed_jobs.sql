-- Failed or removed jobs.
select
    schedd, cluster_id, proc_id, owner, site, ended_at, reason,
    coalesce('exit code ' || exit_code, 'signal ' || exit_signal, replace(failure, '_', ' ')) as cause
from failed_jobs
where not is_dagman
