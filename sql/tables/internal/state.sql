-- One row: what the warehouse was built from, and the settings that views use.
create table internal.state (
    loaded_through bigint,
    shape varchar,
    trimmings varchar,
    timezone varchar,
    keep_days double,
    long_running_hours double,
    max_starts bigint,
    long_walltime_hours double,
    long_idle_hours double,
    stale_hours double
)
