-- One row per logged job of a DAG node.
create table internal.node_jobs (
    job_key ubigint,
    node varchar,
    dag_path varchar,
    is_replanned boolean,
    is_post_success boolean,
    kickstart_seconds double
)
