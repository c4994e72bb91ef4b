insert into internal.event_copies by name
select
    staged_events.* exclude (stamp, utc_hint, can_restart_jm, memory_usage_mb),
    case
        when staged_events.event_number not in (1, 14) then null
        when staged_events.slot like '%@%' then slot_host(staged_events.slot)
        else address_host(staged_events.address)
    end as execute_host,
    staged_events.can_restart_jm <> 0 as is_jm_restartable,
    nullif(staged_events.memory_usage_mb, 0) as memory_usage_mb,
    stamped.wall_time,
    stamped.is_utc,
    stamped.utc_hint,
    stamped.later_at,
    stamped.content,
    stamped.submitted_from,
    resolved.* exclude (stream, position, is_new)
from staged_events
inner join stamped using (stream, position)
inner join resolved using (stream, position)
