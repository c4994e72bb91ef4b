-- Waiting time, by the day of the start.
-- layout: own
select
    started_at::date as day,
    count(*) as attempts,
    median(pending_seconds) as median_seconds,
    quantile_cont(pending_seconds, 0.9) as nine_in_ten_within_seconds,
    job_numbers(max({ 'seconds': pending_seconds, 'cluster_id': cluster_id, 'proc_id': proc_id }, 3)) as longest_waits
from job_attempts
where pending_seconds is not null and holds_a_slot(universe)
group by day
order by day
