-- One row per job and way in which its sources contradict each other.
with history_spans as (
    select schedd, min(ended_at) as first_at, max(ended_at) as last_at from jobs
    group by schedd
),

logged as (
    select * from job_delays
    where schedd is not null
),

latest_queue as (
    select queue_snapshots.* from queue_snapshots
    semi join snapshots using (schedd, snapshot_at)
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
anti join jobs using (global_job_id)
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
        'history: ', coalesce('exit code ' || jobs.exit_code, 'signal ' || jobs.exit_signal, jobs.status),
        '; log: ', coalesce(
            'exit code ' || logged.exit_code,
            'signal ' || logged.exit_signal,
            case when logged.ended_at is null then 'no end' else 'removed' end
        )
    )
from logged
inner join jobs using (global_job_id)
where
    logged.ended_at is null
    or (logged.exit_code, logged.exit_signal) is distinct from (jobs.exit_code, jobs.exit_signal)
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
from queue_snapshots as seen
inner join history_spans using (schedd)
anti join jobs using (global_job_id)
anti join latest_queue using (global_job_id)
where seen.snapshot_at <= history_spans.last_at and in_scope(seen.snapshot_at, seen.schedd, seen.owner, seen.dag_path)
