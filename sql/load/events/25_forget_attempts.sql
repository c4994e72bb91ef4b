delete from internal.logged_attempts
where job_key in (select stale_timelines.job_key from stale_timelines)
