delete from internal.run_records
where stream in (select streams.replaces from internal.streams)
