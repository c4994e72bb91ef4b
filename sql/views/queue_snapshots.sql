-- One row per snapshot and queued job.
select * exclude (stream, position, unmaterialized_jobs) from internal.queue_records
where status is distinct from 'unmaterialized'
