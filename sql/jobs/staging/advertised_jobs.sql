-- One row per ad of a job, whether from history, a queue snapshot or the record of one attempt.
-- write: view
select
    global_job_id, schedd, cluster_id, proc_id, owner, acct_user, acct_group, success_exit_code, site,
    dagman_cluster_id, submitted_at, started_at, ended_at, ended_at as seen_at
from internal.job_records
union all by name
select
    global_job_id, schedd, cluster_id, proc_id, owner, acct_user, acct_group, success_exit_code, site,
    dagman_cluster_id, submitted_at, started_at, snapshot_at as seen_at
from internal.queue_records
union all by name
select
    global_job_id, schedd, cluster_id, proc_id, owner, acct_user, acct_group, success_exit_code, site, submitted_at,
    started_at, ended_at as seen_at
from internal.run_records
