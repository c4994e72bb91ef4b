insert into internal.snapshot_times by name
select schedd, snapshot_at, stream from new_queue
except
select schedd, snapshot_at, stream from internal.snapshot_times
