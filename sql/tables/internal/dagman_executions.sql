-- One row per start of DAGMan on a DAG file.
create table internal.dagman_executions (
    dag_path varchar,
    execution_key varchar,
    stream bigint,
    ordinal bigint,
    status varchar,
    started_at timestamptz,
    last_line_at timestamptz,
    dagman_cluster_id bigint,
    version varchar,
    exit_status bigint,
    signal varchar,
    nodes bigint,
    is_recovery boolean,
    has_dag_file boolean,
    has_cycle boolean,
    error varchar
)
