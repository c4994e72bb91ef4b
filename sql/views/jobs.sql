-- One row per job that left the queue.
select * exclude (attributes, stream, position) from internal.job_records
