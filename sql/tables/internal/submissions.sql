-- One row per job whose submit event was seen.
create table internal.submissions (
    job_key ubigint,
    cluster_id bigint,
    proc_id bigint,
    address varchar,
    submitted_at timestamptz,
    matched_schedd varchar
)
