-- One row per execution attempt seen in a log.
create table internal.logged_attempts (
    job_key ubigint,
    attempt bigint,
    is_last boolean,
    execute_host varchar,
    queued_at timestamptz,
    started_at timestamptz,
    ended_at timestamptz,
    end_number smallint,
    exit_code bigint,
    exit_signal bigint,
    core_file varchar,
    run_cpu_seconds bigint,
    total_cpu_seconds bigint,
    run_sent_bytes bigint,
    run_received_bytes bigint,
    total_sent_bytes bigint,
    total_received_bytes bigint,
    resources struct(resource varchar, used double, requested double, allocated double, assigned varchar)[]
)
