-- Failed jobs by cause, without DAGMan's own.
select
    coalesce('exit code ' || exit_code, 'signal ' || exit_signal, replace(failure, '_', ' ')) as cause,
    sum(jobs)::bigint as jobs
from failure_causes
where not is_dagman
group by cause
order by jobs desc, cause asc
