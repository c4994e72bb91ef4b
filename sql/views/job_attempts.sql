-- One row per execution attempt, with where it ran: from logs, else from epoch history, else from the job's ad.
with logged as (
    select
        timelines.global_job_id,
        timelines.schedd,
        timelines.cluster_id,
        timelines.proc_id,
        timelines.owner,
        node_jobs.dag_path,
        logged_attempts.* exclude (job_key, end_number, resources),
        coalesce(
            case when logged_attempts.started_at < job_runs.ended_at then job_runs.site end,
            case when logged_attempts.is_last then timelines.site end,
            case when timelines.handed_off_at is not null then timelines.jobmanager end
        ) as site,
        case
            when logged_attempts.end_number = 5 and logged_attempts.exit_code = 0 then 'succeeded'
            when logged_attempts.end_number = 5 then 'failed'
            when logged_attempts.end_number = 9 then 'removed'
            when logged_attempts.end_number = 12 then 'held'
            -- With max_retries, a failed attempt is logged as an eviction that has an exit.
            when coalesce(logged_attempts.exit_signal, logged_attempts.exit_code) <> 0 then 'failed'
            when logged_attempts.end_number = 4 then 'evicted'
            else 'running'
        end as outcome,
        'log' as source
    from internal.logged_attempts
    inner join internal.timelines using (job_key)
    left join internal.node_jobs using (job_key)
    asof left join job_runs
        on timelines.global_job_id = job_runs.global_job_id and logged_attempts.started_at >= job_runs.started_at
),

recorded as (
    select
        global_job_id, schedd, cluster_id, proc_id, owner, attempt, site, execute_host, started_at, ended_at,
        exit_code, exit_signal, source,
        cpu_seconds as run_cpu_seconds,
        lag(ended_at, 1, submitted_at) over in_order as queued_at,
        lead(started_at) over in_order is null as is_last,
        case
            when exit_code = 0 then 'succeeded'
            when coalesce(exit_code, exit_signal) is not null then 'failed'
            else 'evicted'
        end as outcome
    from job_runs
    anti join logged using (global_job_id)
    window in_order as (partition by global_job_id order by started_at)
),

last_only as (
    select
        global_job_id, schedd, cluster_id, proc_id, owner, site, execute_host, ended_at, exit_code, exit_signal,
        starts as attempt,
        true as is_last,
        case when started_at = last_started_at then submitted_at end as queued_at,
        last_started_at as started_at,
        cpu_seconds as run_cpu_seconds,
        case when status = 'removed' then 'removed' when exit_code = 0 then 'succeeded' else 'failed' end as outcome,
        'history' as source
    from jobs
    anti join logged using (global_job_id)
    anti join recorded using (global_job_id)
    where last_started_at is not null
),

every_attempt as (
    select * from logged
    union all by name
    select * from recorded
    union all by name
    select * from last_only
)

select
    every_attempt.* replace (
        coalesce(every_attempt.dag_path, jobs.dag_path) as dag_path,
        case
            when
                every_attempt.outcome = 'evicted' and every_attempt.is_last and every_attempt.source <> 'log'
                and jobs.status = 'removed' then 'removed'
            else every_attempt.outcome
        end as outcome
    ),
    jobs.executable,
    jobs.universe,
    seconds_between(every_attempt.queued_at, every_attempt.started_at) as pending_seconds,
    seconds_between(every_attempt.started_at, every_attempt.ended_at) as run_seconds
from every_attempt
left join jobs using (global_job_id)
where in_scope(
    coalesce(every_attempt.started_at, every_attempt.ended_at),
    every_attempt.schedd,
    every_attempt.owner,
    coalesce(every_attempt.dag_path, jobs.dag_path)
)
