-- One row per job that left the queue.
select * exclude (stream, position) from internal.job_records
