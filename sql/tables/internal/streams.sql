-- One row per stream of records in the lake: a file's content, a daemon's answer or a DAG run.
create table internal.streams (
    stream bigint,
    path varchar,
    form varchar,
    schedd varchar,
    records bigint,
    modified_at timestamptz,
    timezone varchar,
    first_year integer,
    log_key bigint,
    file_key varchar,
    replaces bigint
)
