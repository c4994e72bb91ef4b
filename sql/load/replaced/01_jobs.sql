delete from internal.job_records
where stream in (select streams.replaces from internal.streams)
