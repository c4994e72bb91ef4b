update internal.event_copies set
    logged_at = resolved.logged_at,
    event_at = resolved.event_at,
    job_key = resolved.job_key,
    schedd = resolved.schedd,
    is_repeat = resolved.is_repeat
from resolved
where
    not resolved.is_new and event_copies.stream = resolved.stream and event_copies.position = resolved.position
    and (resolved.logged_at, resolved.event_at, resolved.job_key, resolved.schedd, resolved.is_repeat)
    is distinct from (
        event_copies.logged_at, event_copies.event_at, event_copies.job_key, event_copies.schedd,
        event_copies.is_repeat
    )
