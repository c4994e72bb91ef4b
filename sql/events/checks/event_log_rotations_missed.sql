-- One row per break in the sequence numbers of a global EventLog.
-- check: warn
with headers as (
    select distinct
        streams.log_name as path,
        event_copies.event_at,
        try_cast(regexp_extract(event_copies.message, 'sequence=(\d+)', 1) as bigint) as sequence
    from internal.event_copies
    inner join internal.streams using (stream)
    where event_copies.event_number = 8 and event_copies.position = 0 and streams.log_key = 0
),

steps as (
    select *, lag(sequence) over (partition by path order by event_at, sequence) as previous
    from headers
)

select
    'gap' as kind,
    'rotations_missed' as code,
    event_at as first_seen_at,
    path,
    printf('rotations %d to %d were deleted unread; raise EVENT_LOG_MAX_ROTATIONS', previous + 1, sequence - 1)
        as reason
from steps
where sequence > previous + 1
