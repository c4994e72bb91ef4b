delete from internal.snapshot_times
where stream in (select streams.replaces from internal.streams)
