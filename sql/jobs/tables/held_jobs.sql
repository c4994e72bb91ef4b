-- One row per job that is held in its schedd's latest snapshot and has not ended since, with the columns that the view
-- transfers needs.
-- write: replace all
-- about job: cluster_id, proc_id
with held as materialized (
    select
        global_job_id, schedd, cluster_id, proc_id, owner, acct_user, acct_group, dag_path, site, starts,
        last_started_at, usage, status, hold_code, hold_reason
    from queued_now
    where status = 'held'
),

ended as (
    select global_job_id from internal.job_records
    semi join held using (cluster_id)
)

select * from held
anti join ended using (global_job_id)
