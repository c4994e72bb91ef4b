-- When each incident of the queue ended, by what became of the jobs in the snapshot that last showed it.
-- report.spells has the rows of spells.sql.
-- times: stalled, starved, held, unmatchable
with spells as materialized (
    select * from report.spells
    where kind in ('stalled', 'starved', 'held', 'unmatchable') and ended_at is not null
),

snapshots_seen as (
    select spells.place, snapshot_times.schedd, max(snapshot_times.snapshot_at) as snapshot_at
    from spells
    inner join internal.snapshot_times on spells.last_data_at >= snapshot_times.snapshot_at
    group by all
),

stuck as materialized (
    select
        spells.place, queued.global_job_id, queued.snapshot_at, queued.owner, queued.acct_user, queued.acct_group,
        queued.schedd, queued.dag_path, queued.cluster_id
    from internal.queue_records as queued
    inner join snapshots_seen using (schedd, snapshot_at)
    inner join spells using (place)
    where
        queued.snapshot_at > $after_at::timestamptz and holds_a_slot(queued.universe)
        and (list_contains(spells.whom.owners, queued.owner) or queued.owner is null)
        and (spells.whom.users = [] or (not list_contains(spells.whom.users, queued.acct_user)) is not true)
        and case
            when spells.kind = 'held' then queued.status = 'held' and spells.subject = concat('code ', queued.hold_code)
            else queued.status = 'idle' and (queued.usage.deferred_until > queued.snapshot_at) is not true
        end
),

moves as not materialized (
    select global_job_id, cluster_id, slot_started_at as moved_at, true as is_start from internal.attempts
    where slot_started_at > $after_at::timestamptz
    union all
    select global_job_id, cluster_id, ended_at, false from internal.job_records
    where ended_at > $after_at::timestamptz
    union all
    select global_job_id, cluster_id, status_changed_at, false from internal.queue_records
    where snapshot_at > $after_at::timestamptz
),

moves_of_stuck as (
    select * from moves
    where cluster_id in (select stuck.cluster_id from stuck)
),

freed as (
    select
        stuck.place,
        min(moves.moved_at) as left_at,
        min(moves.moved_at) filter (where moves.is_start) as started_at
    from stuck
    left join moves_of_stuck as moves
        on stuck.global_job_id = moves.global_job_id and stuck.snapshot_at <= moves.moved_at
    group by stuck.place, stuck.global_job_id
),

-- A stall is over when any job starts, also one that was submitted later.
first_starts as (
    select spells.place, min(moves.moved_at) as started_at
    from spells
    inner join moves on spells.last_data_at < moves.moved_at and moves.is_start and spells.kind = 'stalled'
    group by spells.place
),

ends as materialized (
    select
        place,
        least(any_value(spells.ended_at), any_value(first_starts.started_at), case any_value(spells.kind)
            when 'held' then case when count(freed.left_at) = count(*) then max(freed.left_at) end
            -- The owner's other idle jobs are among these. The unmatchable ones are those that never started, if any.
            when 'unmatchable'
                then coalesce(max(freed.left_at) filter (where freed.started_at is null), max(freed.left_at))
            else coalesce(min(freed.started_at), case when count(freed.left_at) = count(*) then max(freed.left_at) end)
        end) as ended_at
    from spells
    left join freed using (place)
    left join first_starts using (place)
    group by place
),

-- The jobs that a stall hit are those that waited when it ended, also if no snapshot shows them.
hit as (
    select place, global_job_id, owner, acct_user, acct_group, schedd, dag_path from stuck
    union all
    select ends.place, moves.global_job_id, moves.owner, moves.acct_user, moves.acct_group, moves.schedd, moves.dag_path
    from ends
    inner join internal.counted_attempts as moves
        on ends.ended_at > moves.queued_at and ends.ended_at <= moves.slot_started_at
    where moves.slot_started_at > $after_at::timestamptz
),

stalls as (
    select
        place,
        greatest(count(distinct hit.global_job_id), max(spells.jobs)) as jobs,
        whom_of(hit.owner, hit.acct_user, hit.acct_group, hit.schedd, hit.dag_path) as whom
    from hit
    inner join spells using (place)
    where spells.kind = 'stalled'
    group by place
)

select * from ends
left join stalls using (place)
