-- One row: the settings under [alerts]. Each load writes it anew.
create table internal.thresholds (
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
