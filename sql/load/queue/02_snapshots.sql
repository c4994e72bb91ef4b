insert into internal.snapshot_times by name
select schedd, snapshot_at, stream, is_stray from new_queue
except
select schedd, snapshot_at, stream, is_stray from internal.snapshot_times
