-- Eight days before the newest data: last night, and the week that it is compared with.
select
    least(now(), greatest(
        (select max(jobs.ended_at) from jobs),
        (select max(timelines.last_event_at) from internal.timelines),
        (select max(snapshot_times.snapshot_at) from internal.snapshot_times)
    )) - interval 8 day as since
