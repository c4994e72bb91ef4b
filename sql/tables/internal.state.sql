-- One row: what the warehouse was built from, and the settings that views use. Each load writes it anew.
-- column edition: Stays the same for as long as loads only add records, and neither views nor settings change.
create or replace table internal.state (
    loaded_through bigint,
    lineage varchar,
    edition varchar,
    timezone varchar,
    keep_days double,
    long_running_hours double,
    max_starts bigint,
    long_walltime_hours double,
    long_idle_hours double,
    stale_hours double,
    stalled_hours double,
    min_machines_share double,
    failure_min_attempts bigint,
    failure_rate_rise double,
    quick_seconds double,
    black_hole_jobs bigint,
    many_held_jobs bigint,
    has_other_slots boolean
)
