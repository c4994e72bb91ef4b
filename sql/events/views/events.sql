-- One row per event. An event that was written to several logs appears once.
-- public: yes
-- dated by: event_at
-- days from: event_copies.event_at
-- export: daily
-- handed over: is_own_event(schedd, cluster_id, proc_id, event_at)
-- column vacate_code: Why the job was evicted, as HTCondor 24 and later log it.
-- column site: The site, where an execute or ad information event names it.
-- column memory_usage_mb: Memory in use by this event, in MiB.
-- column hold_code: This event's hold code.
select
    event_copies.* exclude (
        stream, position, wall_time, is_utc, utc_hint, logged_at, later_at, content, submitted_from, job_key, is_repeat,
        vacate_code, site, gpu_model
    ),
    event_names.event_name,
    event_copies.vacate_code,
    event_copies.site
from internal.event_copies
left join internal.event_names using (event_number)
where not event_copies.is_repeat
