-- One row per job and site at which it held a slot. The five parts add up to allocated_core_hours.
with kept as (
    select
        *,
        -- Attempts that left a checkpoint were not lost.
        least(wall_seconds, greatest(last_seconds, case when is_success then committed_seconds end)) as kept_seconds,
        -- CPU time is the last attempt's, so it is set against that attempt only.
        case
            when cpu_seconds > 0 or memory_usage_mb > 0 and cpu_seconds = 0
                then least(ratio(cpu_seconds, cores * last_seconds), 1)
        end as busy_share
    from internal.sized_jobs
),

earlier_attempts as (
    select
        global_job_id,
        job_runs.site,
        ratio(
            sum(seconds_between(job_runs.started_at, job_runs.ended_at)),
            sum(sum(seconds_between(job_runs.started_at, job_runs.ended_at))) over (partition by global_job_id)
        ) as share
    from job_runs
    inner join kept using (global_job_id)
    where job_runs.started_at < kept.last_started_at and job_runs.ended_at > job_runs.started_at
    group by global_job_id, job_runs.site
),

parts as (
    select
        global_job_id,
        owner,
        accounting_group,
        ended_at,
        site,
        cores * kept_seconds / 3600 as core_hours,
        case when is_success then core_hours * busy_share end as useful,
        case when is_success then core_hours * (1 - busy_share) end as idle,
        case when not is_success then core_hours end as failed,
        case when is_success and busy_share is null then core_hours end as unmeasured,
        case when memory_mb > memory_usage_mb then memory_mb - memory_usage_mb else 0 * memory_mb * memory_usage_mb end
        / 1024 * last_seconds / 3600 as unused_memory,
        gpus * last_seconds / 3600 as gpu_hours,
        case when gpus_usage is not null then greatest(gpus - gpus_usage, 0) * last_seconds / 3600 end as unused_gpu
    from kept
    union all by name
    -- Without epoch history, nothing says where the evicted attempts ran.
    select
        global_job_id,
        kept.owner,
        kept.accounting_group,
        kept.ended_at,
        earlier_attempts.site,
        kept.cores * (kept.wall_seconds - kept.kept_seconds) * coalesce(earlier_attempts.share, 1) / 3600 as core_hours,
        core_hours as evicted
    from kept
    left join earlier_attempts using (global_job_id)
    where kept.wall_seconds > kept.kept_seconds
)

select
    global_job_id,
    owner,
    accounting_group,
    site,
    ended_at,
    sum(core_hours) as allocated_core_hours,
    coalesce(sum(useful), 0) as useful_core_hours,
    coalesce(sum(idle), 0) as idle_core_hours,
    coalesce(sum(evicted), 0) as evicted_core_hours,
    coalesce(sum(failed), 0) as failed_core_hours,
    coalesce(sum(unmeasured), 0) as unmeasured_core_hours,
    sum(unused_memory) as unused_memory_gib_hours,
    sum(gpu_hours) as gpu_hours,
    sum(unused_gpu) as unused_gpu_hours
from parts
group by global_job_id, owner, accounting_group, site, ended_at
