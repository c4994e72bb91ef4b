-- One row per node that is a root cause in a DAG's latest execution.
create table internal.dag_causes (
    dag_path varchar,
    node varchar,
    attempt bigint,
    blocked_nodes bigint
)
