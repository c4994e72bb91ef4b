-- One row per stream with plugin transfers. A transfer's record names no schedd, but that of an attempt beside it does.
-- write: replace all
-- about stream: stream
select stream, min(schedd) as schedd from internal.run_records
where stream in (select plugin_transfers.stream from internal.plugin_transfers)
group by stream
