-- Failing transfers. The endpoint with the most failures is first.
-- layout: own
select
    coalesce(endpoint, 'not recorded') as endpoint,
    protocol,
    direction,
    count(*) filter (where not is_success) as failed,
    failed / count(is_success) as failure_rate,
    max(error) filter (where not is_success) as example_error,
    max_by(concat(cluster_id, '.', proc_id), (cluster_id, proc_id), 3) filter (where not is_success) as example_jobs
from transfers
group by all
having failed > 0
order by failed desc, endpoint asc, protocol asc, direction asc
