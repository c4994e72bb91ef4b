-- One row per look at a source.
create table internal.source_checks (
    run bigint,
    source varchar,
    is_configured boolean,
    error varchar
)
