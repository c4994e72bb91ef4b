-- One row per event and log that holds it. An event that was written to several logs has several rows, called copies.
-- write: replace by (stream, position) in corrected_copies
-- read back: stream bigint, position bigint, cluster_id bigint, proc_id bigint, subproc_id bigint,
--   event_number smallint, wall_time timestamp, is_utc boolean, utc_hint timestamp, submitted_from varchar,
--   content ubigint, logged_at timestamptz, later_at timestamptz, event_at timestamptz, job_key ubigint,
--   schedd varchar, is_repeat boolean
-- first columns: schedd, cluster_id, proc_id, subproc_id, event_number, event_at, address, execute_host, slot, node,
--   rm_contact, jm_contact, is_jm_restartable, grid_resource, grid_job_id, exit_code, exit_signal, core_file,
--   run_cpu_seconds, total_cpu_seconds, run_sent_bytes, run_received_bytes, total_sent_bytes, total_received_bytes,
--   image_size_kb, memory_usage_mb, hold_code, hold_subcode, message, resources
-- column wall_time: The timestamp as written. The year 1904 means that it had no year.
-- column utc_hint: A time in UTC from the event's body, which helps to find the year and hour of its timestamp.
-- column logged_at: When the event happened, judging only by this log.
-- column later_at: For a timestamp in the hour that repeats when clocks go back, the later of its two possible times.
-- column content: A hash of the fields that the event has in every log format.
-- column submitted_from: For a job's submit event, the schedd's address.
-- column is_repeat: Whether this is a duplicate of an event that is counted from another log.
select
    staged_events.* exclude (stamp, utc_hint, can_restart_jm, memory_usage_mb),
    case
        when staged_events.event_number not in (1, 14) then null
        when staged_events.slot like '%@%' then slot_host(staged_events.slot)
        else address_host(staged_events.address)
    end as execute_host,
    staged_events.can_restart_jm <> 0 as is_jm_restartable,
    nullif(staged_events.memory_usage_mb, 0) as memory_usage_mb,
    instants.wall_time,
    instants.is_utc,
    instants.utc_hint,
    instants.later_at,
    instants.content,
    instants.submitted_from,
    placed_copies.* exclude (stream, position, is_new)
from staged_events
inner join instants using (stream, position)
inner join placed_copies using (stream, position)
union all by name
select * from corrected_copies
