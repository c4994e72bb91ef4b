-- One row per execution attempt in epoch or startd history, with its place in the lake.
create table internal.run_records (
    global_job_id varchar,
    schedd varchar,
    cluster_id bigint,
    proc_id bigint,
    attempt bigint,
    owner varchar,
    accounting_group varchar,
    site varchar,
    execute_host varchar,
    submitted_at timestamptz,
    started_at timestamptz,
    ended_at timestamptz,
    exit_code bigint,
    exit_signal bigint,
    cpu_seconds double,
    memory_usage_mb bigint,
    source varchar,
    stream bigint,
    position bigint
)
