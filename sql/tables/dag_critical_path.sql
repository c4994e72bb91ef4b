-- One row per node on the chain that decided how long a DAG's latest execution took.
create table dag_critical_path (
    dag_path varchar,
    step bigint,
    node varchar,
    started_at timestamptz,
    ended_at timestamptz,
    node_seconds bigint
)
