-- One row per owner, schedd, batch and reason among the idle jobs that no known slot would match.
-- column cluster_id: With proc_id, the first of the jobs.
with waiting as (
    select
        idle.* replace (
            -- The clause by which slots refuse a job may name other users.
            case when idle.waits_for = 'refused' then 'every slot that it could use refuses it' else idle.reason end
                as reason
        ),
        batch_of(queued.batch_name, queued.executable) as batch
    from internal.idle_reasons as idle
    inner join internal.counted_queue as queued using (global_job_id, cluster_id, proc_id)
    where idle.is_unmatchable
),

summed as (
    select
        owner, schedd, batch, reason,
        count(*) as jobs,
        min(cluster_id) as cluster_id,
        arg_min(proc_id, (cluster_id, proc_id)) as proc_id,
        max(idle_seconds) as idle_seconds,
        max(snapshot_at) as known_at
    from waiting
    group by owner, schedd, batch, reason
)

select
    *,
    concat(
        'condor_q ', case when is_schedd_name(schedd) then '-name ' || schedd || ' ' end,
        '-better-analyze ', cluster_id, '.', proc_id
    ) as next_command
from summed
