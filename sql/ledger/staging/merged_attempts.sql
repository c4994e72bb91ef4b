-- One row per attempt of a job in changed_jobs but not in lone_jobs, combining what the job's event log and all of its
-- ads say about it.
-- write: scratch
with ranked_ads as (
    -- Ads with the same start time describe the same attempt. The exception is several attempts that began within one
    -- second, each with its own epoch record; from_last numbers those, counting back from the last.
    select
        *,
        case
            when trust in (2, 3)
                then dense_rank() over (partition by job, started_at, trust in (2, 3) order by number desc)
            else 1
        end as from_last,
        case when trust = 1 then 5 else trust end as trust_in_reason
    from ad_attempts
    anti join lone_jobs using (job)
    where (started_at is not null or trust in (2, 3)) and is_refused is not true
),

summed_ads as (
    select
        job,
        started_at,
        from_last,
        max(seen_at) as seen_at,
        arg_min(source, case when source = 'history' then 3.5 else trust end) as source,
        arg_min(
            columns('^(ended_at|site|execute_host|exit_code|exit_signal|cores|gpus|gpu_model|memory_mb|gpus_usage)$'),
            trust
        ),
        arg_min(columns('^acct_(group|user)$'), trust),
        -- Prefer an ad that has the attempt's end. Any other ad covers only part of the attempt's time.
        coalesce(arg_min(seconds, trust) filter (where ended_at is not null), max(seconds)) as seconds,
        min(holds) as least_holds,
        bool_or(has_hold_code and trust in (2, 3)) as has_hold_code,
        min(holds) filter (where trust in (2, 3)) as holds_before,
        max(holds) filter (where trust in (1, 4) and outcome <> 'running') as holds_at_end,
        max(columns('^(number|memory_usage_mb|cpu_seconds|input_seconds|output_seconds)$')),
        -- The record of an attempt says why that attempt stopped (own_outcome). A job's ad in history or the queue says
        -- only what became of the job (job_outcome).
        arg_min(outcome, trust) filter (where trust < 4 and (trust > 1 or outcome in ('succeeded', 'failed')))
            as own_outcome,
        arg_min(outcome, trust) filter (where trust in (1, 4) and outcome <> 'running') as job_outcome,
        arg_min(reason_code, case when reason_code = 0 then 10 else 0 end + trust_in_reason) as reason_code,
        arg_min(reason, trust_in_reason) as reason
    from ranked_ads
    group by job, started_at, from_last
),

-- An attempt that ends with a hold code may be queued again instead of held, as with retry_request_memory or a
-- cool-down. It was really held only if the count of holds has risen in the job's next ad.
advertised as (
    select
        *,
        coalesce(holds_at_end, lead(least_holds) over in_order) - holds_before as new_holds,
        case
            when own_outcome = 'held' and not has_hold_code and new_holds = 0 then 'evicted'
            -- Before HTCondor 24, the record of an attempt that was stopped for a hold does not say so.
            when own_outcome is null and job_outcome is null and reason_code = 0 and new_holds > 0 then 'held'
            else own_outcome
        end as recorded_outcome
    from summed_ads
    window in_order as (partition by job order by coalesce(started_at, seen_at), from_last desc)
),

starts as (
    select job, started_at, max(coalesce(ended_at, seen_at)) as until, bool_and(ended_at is null) as is_open
    from advertised
    where started_at is not null
    group by job, started_at
),

-- Match each logged attempt with the ads' latest start at or before it. The times are not equal, because an ad has the
-- start of the shadow, and the execute event comes only after the input has been transferred.
matched as (
    select
        log_attempts.*,
        case
            when
                coalesce(log_attempts.started_at, log_attempts.ended_at) <= starts.until + interval 2 second
                or (
                    starts.is_open and log_attempts.attempt
                    = min(log_attempts.attempt) over (partition by log_attempts.job, starts.started_at)
                )
                then starts.started_at
        end as ad_started_at
    from log_attempts
    anti join lone_jobs using (job)
    asof left join starts
        on
            log_attempts.job = starts.job
            and coalesce(log_attempts.started_at, log_attempts.ended_at) >= starts.started_at
),

logged as (
    select *, row_number() over (partition by job, ad_started_at order by attempt desc) as from_last
    from matched
)

select
    coalesce(logged.job, ad.job) as job,
    case when logged.job is not null then 'log' else ad.source end as source,
    coalesce(ad.number, case when ad.job is null then logged.attempt end) as number,
    logged.attempt as logged_attempt,
    coalesce(ad.from_last, 1) as from_last,
    logged.queued_at,
    coalesce(logged.started_at, ad.started_at) as started_at,
    coalesce(logged.ended_at, ad.ended_at) as ended_at,
    coalesce(ad.started_at, logged.input_started_at, logged.started_at) as slot_started_at,
    case
        when ad.ended_at is not null then coalesce(ad.seconds, seconds_between(slot_started_at, logged.ended_at))
        else coalesce(seconds_between(slot_started_at, logged.ended_at), ad.seconds)
    end as slot_seconds,
    case
        when ad.own_outcome in ('succeeded', 'failed') and ad.job_outcome in ('succeeded', 'failed') then ad.job_outcome
        when logged.outcome <> 'evicted' then logged.outcome
        when logged.outcome = 'evicted' and ad.own_outcome is null then 'evicted'
        else coalesce(ad.recorded_outcome, ad.job_outcome, case when ad.ended_at is not null then 'evicted' end)
    end as outcome,
    coalesce(logged.reason_code, ad.reason_code) as reason_code,
    coalesce(logged.reason, ad.reason) as reason,
    coalesce(logged.exit_code, ad.exit_code) as exit_code,
    coalesce(logged.exit_signal, ad.exit_signal) as exit_signal,
    coalesce(ad.site, logged.site) as site,
    ad.acct_group,
    ad.acct_user,
    logged.grid_site,
    coalesce(logged.execute_host, ad.execute_host) as execute_host,
    coalesce(nullif(logged.allocated_cpus, 0), ad.cores, logged.request_cpus) as cores,
    coalesce(logged.allocated_gpus, ad.gpus, logged.request_gpus) as gpus,
    coalesce(logged.gpu_model, ad.gpu_model) as gpu_model,
    coalesce(logged.allocated_memory_mb, ad.memory_mb, logged.request_memory_mb) as memory_mb,
    coalesce(ad.memory_usage_mb, nullif(logged.memory_usage_mb, 0)) as memory_usage_mb,
    coalesce(ad.gpus_usage, logged.gpus_usage) as gpus_usage,
    -- Prefer the log's CPU time, which is final, whereas a snapshot's is not. Either may have been reset to 0.
    coalesce(nullif(logged.run_cpu_seconds, 0), ad.cpu_seconds, logged.run_cpu_seconds) as cpu_seconds,
    coalesce(ad.input_seconds, logged.input_seconds) as input_seconds,
    coalesce(ad.output_seconds, logged.output_seconds) as output_seconds,
    logged.core_file,
    logged.total_cpu_seconds,
    logged.run_sent_bytes,
    logged.run_received_bytes,
    logged.total_sent_bytes,
    logged.total_received_bytes
from logged
full join advertised as ad
    on logged.job = ad.job and logged.ad_started_at = ad.started_at and logged.from_last = ad.from_last
