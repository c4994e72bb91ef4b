-- One row per job in each schedd's latest snapshot.
select * exclude (stream, position, unmaterialized_jobs) from internal.latest_queue
where status is distinct from 'unmaterialized'
