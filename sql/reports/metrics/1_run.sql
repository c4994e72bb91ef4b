-- The last run.
select
    'last_run_timestamp_seconds' as metric, 'When the last ingest or nightly run ended.' as help,
    floor(epoch(ended_at)) as value, null as status
from report.last_run
union all
select
    'last_run_success', '1 if the last run read every source and published what it read.',
    (status = 'done')::integer, null
from report.last_run
union all
select
    'last_run_status', '1 for the way in which the last run ended, and 0 for the others.',
    (last_run.status = endings.status)::integer, endings.status
from report.last_run
cross join (values ('done'), ('partial'), ('failed')) as endings (status)
union all
select 'data_timestamp_seconds', 'The time of the newest data.', floor(epoch(now_at)), null
from internal.last_night
order by metric, status
