-- One row per event, once however many logs hold it.
select
    event_copies.* exclude (
        stream, position, wall_time, is_utc, utc_hint, logged_at, later_at, content, submitted_from, job_key, is_repeat
    ),
    event_names.event_name
from internal.event_copies
left join event_names using (event_number)
where not event_copies.is_repeat
