-- One row per spell in which a job waited for a slot, other than the waits that the table attempts has. The job may
-- still be waiting, or have been removed or held instead of starting. Sizes are the job's requests.
-- write: replace by (cluster_id, proc_id) in waiting_ids
-- about job: cluster_id, proc_id
-- column ended_at: When the job was removed, or else the last snapshot that shows it idle.
-- column is_abandoned: Whether the job has left the queue without ever starting.
with ended as materialized (
    select
        global_job_id, schedd, cluster_id, proc_id, owner, acct_user, acct_group, dag_path, universe, request_cpus,
        request_gpus, request_memory_mb, usage.hosts, submitted_at, ended_at, last_started_at,
        due_at(usage.deferred_until, usage.materialized_at, usage.factory_limit, global_job_id) as due_at,
        coalesce(usage.last_status_code = 1, last_started_at is null) and times_held(holds, hold_code) = 0 as was_idle
    from rows_of_jobs('internal.job_records', 'waiting_ids') as job_records
    where status = 'removed'
),

seen as materialized (
    select
        global_job_id, schedd, cluster_id, proc_id, owner, acct_user, acct_group, dag_path, universe, request_cpus,
        request_gpus, request_memory_mb, usage.hosts,
        snapshot_at as ended_at,
        wait_start(
            coalesce(status_changed_at, submitted_at),
            due_at(usage.deferred_until, usage.materialized_at, usage.factory_limit, global_job_id),
            snapshot_at
        ) as waiting_from
    from rows_of_jobs('internal.queue_records', 'waiting_ids') as queue_records
    where status = 'idle'
    qualify row_number() over (partition by global_job_id, waiting_from order by snapshot_at desc) = 1
),

jobs as (
    select global_job_id, cluster_id from ended
    union
    select global_job_id, cluster_id from seen
),

tried as materialized (
    select global_job_id, waiting_from, slot_started_at, ended_at, outcome from internal.attempts
    semi join jobs using (global_job_id)
    -- This only adds speed, since DuckDB can skip stored rows by it.
    where cluster_id in (select near.cluster_id from jobs as near)
),

last_tries as (
    select global_job_id, max(ended_at) as ended_at, bool_or(outcome = 'removed') as was_removed from tried
    group by global_job_id
),

removed as (
    select
        ended.* exclude (submitted_at, last_started_at, due_at, was_idle),
        wait_start(
            case when ended.last_started_at is null then ended.submitted_at else last_tries.ended_at end,
            ended.due_at, ended.ended_at
        ) as waiting_from
    from ended
    left join last_tries using (global_job_id)
    where ended.was_idle and last_tries.was_removed is not true
),

known as (
    select global_job_id, waiting_from, slot_started_at as ended_at from tried
    union all
    select global_job_id, waiting_from, ended_at from removed
),

spells as (
    select * from removed
    union all by name
    -- A snapshot adds only a wait of which nothing else tells.
    select * from seen
    anti join known
        on
            seen.global_job_id = known.global_job_id and seen.ended_at >= known.waiting_from
            and seen.waiting_from < known.ended_at
)

select
    spells.* exclude (universe, request_cpus, request_gpus, request_memory_mb, hosts),
    case when spells.universe in ('parallel', 'mpi') then greatest(spells.hosts, 1) else 1 end as host_count,
    coalesce(spells.request_cpus, 1) * host_count as cores,
    coalesce(spells.request_gpus, 0) * host_count as gpus,
    spells.request_memory_mb * host_count as memory_mb,
    spells.global_job_id in (
        select ended.global_job_id from ended
        where ended.last_started_at is null
    ) as is_abandoned
from spells
where spells.waiting_from < spells.ended_at and holds_a_slot(spells.universe)
