-- Failing transfers. The endpoint with the most failures is first.
-- layout: own
select
    coalesce(endpoint, 'not recorded') as endpoint,
    protocol,
    direction,
    sum(days.failed)::bigint as failed,
    sum(days.failed) / sum(days.transfers) as failure_rate,
    max(days.example_error) as example_error,
    job_numbers(flatten(list(failed_jobs))) as example_jobs
from internal.daily_transfers as days
group by all
having sum(days.failed) > 0
order by failed desc, endpoint asc, protocol asc, direction asc
