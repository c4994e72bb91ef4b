delete from internal.queue_records
where stream in (select streams.replaces from internal.streams)
