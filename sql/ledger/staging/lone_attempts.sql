-- One row per job in lone_jobs: what merged_attempts and attempts would work out for it, up to the last step of
-- attempts. A change to their rules must be made here too. A test compares the two ways.
-- write: view
with of_ads as (
    select
        job, global_job_id, schedd, cluster_id, proc_id, owner, acct_group, acct_user, project, executable, universe,
        workflow, dag_path, source, started_at, ended_at, outcome, reason_code, reason, site, execute_host, exit_code,
        exit_signal, cores, gpus, gpu_model, memory_mb, memory_usage_mb, gpus_usage, input_seconds, output_seconds,
        due_at, has_impossible_time,
        host_count as hosts,
        cpu_seconds as cpu_reading,
        started_at as held_from,
        case when holds_a_slot(universe) and seconds is not null then greatest(seconds, 0) end as slot_seconds,
        case when (first_started_at < started_at) is not true then submitted_at end as queued_at,
        case when times_held <= (outcome = 'held')::integer then queued_at end as idle_at,
        coalesce(job_ended_at, case when outcome in ('succeeded', 'failed', 'removed') then ended_at end)
            as job_ended_at
    from ad_attempts
    semi join lone_jobs using (job)
),

of_logs as (
    select
        job, job_key, global_job_id, schedd, cluster_id, proc_id, queued_at, started_at, ended_at, outcome,
        reason_code, reason, execute_host, exit_code, exit_signal, gpu_model, gpus_usage, input_seconds,
        output_seconds, core_file, total_cpu_seconds, run_sent_bytes, run_received_bytes, total_sent_bytes,
        total_received_bytes, job_ended_at,
        'log' as source,
        coalesce(site, grid_site) as site,
        coalesce(nullif(allocated_cpus, 0), request_cpus) as cores,
        coalesce(allocated_gpus, request_gpus) as gpus,
        coalesce(allocated_memory_mb, request_memory_mb) as memory_mb,
        nullif(memory_usage_mb, 0) as memory_usage_mb,
        logged_at as due_at,
        false as has_impossible_time,
        1 as hosts,
        run_cpu_seconds as cpu_reading,
        coalesce(input_started_at, started_at) as held_from,
        seconds_between(held_from, ended_at) as slot_seconds,
        queued_at as idle_at
    from log_attempts
    semi join lone_jobs using (job)
),

either as (
    select * from of_ads
    union all by name
    select * from of_logs
)

select
    * replace (
        coalesce(outcome, case when job_ended_at is null then 'running' else 'evicted' end) as outcome,
        case when either.outcome not in ('succeeded', 'failed') then nullif(reason_code, 0) end as reason_code,
        case when either.outcome not in ('succeeded', 'failed') then reason end as reason,
        coalesce(cores, 1) * hosts as cores,
        coalesce(gpus, 0) * hosts as gpus,
        memory_mb * hosts as memory_mb,
        memory_usage_mb * hosts as memory_usage_mb
    ),
    1 as attempt,
    0 as unrecorded_attempts,
    true as is_last,
    false as is_estimate
from either
