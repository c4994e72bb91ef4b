-- One row per attempt of a node in an execution, as dagman.out tells it.
create table internal.dagman_attempts (
    dag_path varchar,
    execution_key varchar,
    node varchar,
    attempt bigint,
    result varchar,
    cause varchar,
    last_stage varchar,
    cluster_id bigint,
    proc_id bigint,
    started_at timestamptz,
    ended_at timestamptz,
    pre_exit_code bigint,
    pre_exit_signal bigint,
    job_exit_code bigint,
    job_exit_signal bigint,
    post_exit_code bigint,
    post_exit_signal bigint,
    message varchar,
    is_abort_trigger boolean,
    is_replayed boolean
)
