-- One row per issue, with where it came from.
create table internal.issues (
    kind varchar,
    path varchar,
    position bigint,
    reason varchar,
    run bigint,
    stream bigint,
    is_current_only boolean default false
)
