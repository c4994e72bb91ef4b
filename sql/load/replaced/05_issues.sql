delete from internal.issues
where stream in (select streams.replaces from internal.streams)
