-- One row per day, endpoint, protocol and direction, counting the rows of transfers whose result is known.
-- write: kept by day
-- dated by: day
-- days from: job_records.last_started_at, held_jobs.last_started_at, plugin_transfers.started_at
select
    started_at::date as day,
    endpoint,
    protocol,
    direction,
    count(*) as transfers,
    count(*) filter (where not is_success) as failed,
    max(error) filter (where not is_success) as example_error,
    max({ 'cluster_id': cluster_id, 'proc_id': proc_id }, 3) filter (where not is_success) as failed_jobs
from internal.transfers
where is_success is not null
group by all
