-- One row per job and way in which its sources contradict each other.
-- public: yes
-- morning: worked out once
with history_spans as (
    select schedd, min(ended_at) as first_at, max(ended_at) as last_at from internal.job_records
    group by schedd
),

logged as materialized (
    select global_job_id, schedd, cluster_id, proc_id, ended_at, exit_code, exit_signal from internal.job_delays
    where schedd is not null
),

seen as materialized (
    select global_job_id, schedd, cluster_id, proc_id, snapshot_at from internal.queue_snapshots
    where in_scope(snapshot_at, schedd, owner, acct_user, acct_group, dag_path)
),

-- Read only the clusters seen in the chosen period, so that a query for a short period reads few rows.
ended as materialized (
    select global_job_id, status, exit_code, exit_signal from internal.job_records
    where cluster_id in (
        select logged.cluster_id from logged
        union
        select seen.cluster_id from seen
    )
),

latest_queue as (
    select queue_snapshots.* from internal.queue_snapshots
    semi join internal.snapshots using (schedd, snapshot_at)
)

select
    'ended_without_history' as disagreement,
    logged.global_job_id,
    logged.schedd,
    logged.cluster_id,
    logged.proc_id,
    'its log shows it ended, within the time that history covers' as detail
from logged
inner join history_spans using (schedd)
anti join ended using (global_job_id)
anti join latest_queue using (global_job_id)
where logged.ended_at between history_spans.first_at and history_spans.last_at
union all
select
    case when logged.ended_at is null then 'log_unfinished' else 'different_ending' end,
    global_job_id,
    logged.schedd,
    logged.cluster_id,
    logged.proc_id,
    concat(
        'history: ', coalesce('exit code ' || ended.exit_code, 'signal ' || ended.exit_signal, ended.status),
        '; log: ', coalesce(
            'exit code ' || logged.exit_code,
            'signal ' || logged.exit_signal,
            case when logged.ended_at is null then 'no end' else 'removed' end
        )
    )
from logged
inner join ended using (global_job_id)
where
    logged.ended_at is null
    or (logged.exit_code, logged.exit_signal) is distinct from (ended.exit_code, ended.exit_signal)
union all
select
    'ended_but_queued',
    global_job_id,
    logged.schedd,
    logged.cluster_id,
    logged.proc_id,
    'its log shows it ended, and a later snapshot has it ' || latest_queue.status
from logged
inner join latest_queue using (global_job_id)
where
    latest_queue.status in ('idle', 'running', 'held')
    and seconds_between(logged.ended_at, latest_queue.snapshot_at) > 600
union all
select distinct
    'vanished',
    seen.global_job_id,
    seen.schedd,
    seen.cluster_id,
    seen.proc_id,
    'it left the queue, and is not in history'
from seen
semi join internal.snapshots using (schedd)
inner join history_spans using (schedd)
anti join ended using (global_job_id)
anti join latest_queue using (global_job_id)
where seen.snapshot_at <= history_spans.last_at
