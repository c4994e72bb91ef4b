-- One row per ended job, and site and group in which it held a slot. The useful, idle, evicted, failed and unmeasured
-- core-hours add up to allocated_core_hours.
-- public: yes
-- dated by: ended_at
-- days from: attempts.job_ended_at
-- export: daily
-- handed over: all
-- column accounting_group: The job's group, without its user.
-- column ended_at: When the job ended.
-- column site: Where these hours were spent. NULL for estimated hours.
with attempts as (
    select
        *,
        cores * slot_seconds / 3600 as core_hours,
        -- A CPU time of 0 is believed only if there is a memory reading. Otherwise the job was never measured.
        case
            when is_last and (cpu_seconds > 0 or (cpu_seconds = 0 and memory_usage_mb > 0))
                then least(cpu_seconds / (cores * slot_seconds), 1)
        end as own_busy_share
    from internal.counted_attempts
    where
        slot_seconds > 0 and job_ended_at is not null
        and in_scope(job_ended_at, schedd, owner, acct_user, acct_group, dag_path)
),

-- CPU time is often known only for a job's last attempt. Assume that the work which checkpoints saved from earlier
-- attempts kept the cores equally busy.
checkpointed as (
    select job, own_busy_share as busy_share from attempts
    where
        is_last and outcome = 'succeeded'
        and job in (
            select earlier.job from attempts as earlier
            where earlier.kept_share > 0
        )
),

parts as (
    select
        attempts.*,
        coalesce(attempts.own_busy_share, checkpointed.busy_share) as busy,
        attempts.core_hours * case
            when attempts.is_last then (attempts.outcome = 'succeeded')::integer
            when checkpointed.job is not null then coalesce(attempts.kept_share, 0)
            else 0
        end as kept
    from attempts
    left join checkpointed using (job)
)

select
    global_job_id,
    owner,
    acct_group as accounting_group,
    site,
    job_ended_at as ended_at,
    sum(core_hours) as allocated_core_hours,
    coalesce(sum(kept * busy), 0) as useful_core_hours,
    coalesce(sum(kept * (1 - busy)), 0) as idle_core_hours,
    coalesce(sum(core_hours - kept) filter (where not is_last), 0) as evicted_core_hours,
    coalesce(sum(core_hours - kept) filter (where is_last), 0) as failed_core_hours,
    coalesce(sum(kept) filter (where busy is null), 0) as unmeasured_core_hours,
    sum(
        case when memory_mb < memory_usage_mb then 0 else memory_mb - memory_usage_mb end / 1024 * slot_seconds / 3600
    ) as unused_memory_gib_hours,
    sum(gpus * slot_seconds / 3600) as gpu_hours,
    sum(case when gpus < gpus_usage then 0 else gpus - gpus_usage end * slot_seconds / 3600) as unused_gpu_hours,
    schedd,
    cluster_id,
    proc_id,
    acct_user,
    project
from parts
group by job, global_job_id, owner, acct_group, site, job_ended_at, schedd, cluster_id, proc_id, acct_user, project
