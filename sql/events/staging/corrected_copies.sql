-- One row per stored row of event_copies whose time, job, schedd or is_repeat has changed, with the new values.
-- write: scratch
-- runs before: event_copies
select
    event_copies.* replace (
        placed.logged_at as logged_at,
        placed.event_at as event_at,
        placed.job_key as job_key,
        placed.schedd as schedd,
        placed.is_repeat as is_repeat
    )
from internal.event_copies
inner join placed_copies as placed using (stream, position)
where
    not placed.is_new
    and (placed.logged_at, placed.event_at, placed.job_key, placed.schedd, placed.is_repeat) is distinct from (
        event_copies.logged_at, event_copies.event_at, event_copies.job_key, event_copies.schedd, event_copies.is_repeat
    )
