-- One row per node of a DAG, as of its latest execution.
create table dag_nodes (
    dag_path varchar,
    node varchar,
    status varchar,
    kind varchar,
    attempts bigint,
    max_retries bigint,
    started_at timestamptz,
    ended_at timestamptz,
    submit_file varchar,
    subdag_path varchar,
    is_noop boolean
)
