-- One row per attempt of a node and kind of file that it left.
create table internal.dag_evidence (
    dag_path varchar,
    execution_key varchar,
    node varchar,
    attempt bigint,
    role varchar,
    path varchar,
    quote varchar,
    headline varchar,
    site varchar,
    kickstart_seconds double,
    exit_code bigint,
    exit_signal bigint
)
