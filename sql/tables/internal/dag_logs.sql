-- One row per DAG and event log that may hold its jobs.
create table internal.dag_logs (
    dag_path varchar,
    log_path varchar
)
