-- One row per harvest. One that found nothing new is added with the next that does.
create table ingest_runs (
    run bigint,
    command varchar,
    started_at timestamptz,
    ended_at timestamptz,
    status varchar,
    files bigint,
    ads bigint,
    events bigint,
    dags bigint,
    issues bigint
)
