delete from internal.timelines
where job_key in (select stale_timelines.job_key from stale_timelines)
