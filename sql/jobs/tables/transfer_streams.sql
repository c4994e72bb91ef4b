-- One row per stream that has plugin transfers, with its schedd. Transfer records name no schedd, so it is taken from
-- the records of attempts in the same stream.
-- write: replace all
-- about stream: stream
select stream, min(schedd) as schedd from internal.run_records
where stream in (select plugin_transfers.stream from internal.plugin_transfers)
group by stream
