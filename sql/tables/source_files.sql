-- One row per file read.
create table source_files (
    path varchar,
    kind varchar,
    records bigint
)
