delete from internal.streams
where stream in (select staged_streams.stream from staged_streams)
