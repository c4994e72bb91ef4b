-- One row per ad of a changed job, in history, a queue snapshot or epoch history, with what it says of its job's latest
-- attempt and of the time before that. An ad of a job that never ran has no started_at.
-- write: scratch
-- column trust: Where ads disagree, the lowest wins.
-- column is_refused: The latest start was a claim that the startd refused, and so no attempt.
-- column earlier_seconds: The wall time of all attempts before this one; after a refusal, all of the job's.
with finished as (
    select
        * exclude (usage, started_at, last_started_at, wall_seconds, last_wall_seconds),
        usage.*,
        'history' as source,
        1 as trust,
        started_at as first_started_at,
        ended_at as job_ended_at,
        ended_at as seen_at,
        -- Some schedds have written a date here.
        (wall_seconds < 0 or wall_seconds > seconds_between(submitted_at, ended_at) + 366 * 86400) is true
            as has_impossible_time,
        case when not has_impossible_time then wall_seconds end as all_seconds,
        least(
            all_seconds,
            case
                when last_wall_seconds > 0 and not has_impossible_time then last_wall_seconds
                when all_seconds is null or starts > 1 or last_started_at > started_at
                    then seconds_between(last_started_at, ended_at)
            end
        ) as seconds,
        coalesce(last_started_at, case when seconds > 0 then ended_at - to_seconds(seconds) end) as attempt_started_at,
        all_seconds - seconds as earlier_seconds,
        case
            when status = 'completed'
                then coalesce(exit_outcome(exit_code, exit_signal, success_exit_code), 'failed')
            when is_removed_while_held then 'held'
            when usage.last_status_code = 1 then 'evicted'
            else 'removed'
        end as outcome
    from internal.job_records
    semi join changed_jobs using (cluster_id, proc_id)
),

recorded as (
    select
        * exclude (usage, started_at, attempt),
        usage.*,
        case when source = 'epoch' then 2 else 3 end as trust,
        started_at as attempt_started_at,
        ended_at as seen_at,
        attempt as shadow_starts,
        seconds_between(started_at, ended_at) as seconds,
        case when source = 'epoch' then usage.wall_seconds end as earlier_seconds,
        case
            when usage.hold_code is not null then 'held'
            when (usage.vacated_at < started_at) is not true and usage.vacate_code is not null
                then vacate_outcome(usage.vacate_code)
            else exit_outcome(exit_code, exit_signal, success_exit_code)
        end as outcome
    from internal.run_records
    semi join changed_jobs using (cluster_id, proc_id)
    where
        not is_refusal(usage.vacate_code)
        -- Before refusals had codes of their own, one shows as code 1006 at once.
        and (usage.vacate_code = 1006 and outcome = 'evicted' and seconds <= 2) is not true
),

queued as (
    select
        * exclude (usage, started_at, last_started_at),
        usage.*,
        'queue' as source,
        4 as trust,
        started_at as first_started_at,
        last_started_at as attempt_started_at,
        snapshot_at as seen_at,
        usage.user_cpu_seconds + coalesce(usage.system_cpu_seconds, 0) as cpu_seconds,
        is_running(status) as is_running,
        case
            when is_running then seconds_between(last_started_at, snapshot_at)
            when usage.last_wall_seconds > 0 then least(usage.last_wall_seconds, usage.wall_seconds)
            when starts > 1 or last_started_at > started_at
                then least(seconds_between(last_started_at, status_changed_at), usage.wall_seconds)
            else usage.wall_seconds
        end as seconds,
        usage.wall_seconds - case when is_running then 0 else seconds end as earlier_seconds,
        case when status = 'completed' and usage.is_signalled is not true then usage.last_exit_code end as exit_code,
        case when status = 'completed' and usage.is_signalled then usage.last_exit_signal end as exit_signal,
        case
            when is_running then 'running'
            when status = 'completed' then coalesce(exit_outcome(exit_code, exit_signal, success_exit_code), 'failed')
            -- A job can also be held or removed while it waits for its next attempt.
            when
                status in ('held', 'removed')
                and (seconds_between(last_started_at, status_changed_at) > seconds + 60) is not true
                then status
            else 'evicted'
        end as outcome
    from internal.queue_records
    semi join changed_jobs using (cluster_id, proc_id)
    qualify row_number() over (partition by global_job_id, last_started_at order by snapshot_at desc) = 1
),

ads as (
    select * from finished
    union all by name
    select * from recorded
    union all by name
    select * from queued
)

select
    hash(global_job_id) as job,
    global_job_id, schedd, cluster_id, proc_id, owner, acct_group, acct_user, project, executable, universe, workflow,
    dag_path, submitted_at, first_started_at, job_ended_at, success_exit_code, committed_seconds, holds, source, trust,
    seen_at, site, execute_host, seconds, outcome, exit_code, exit_signal, memory_usage_mb, gpus_usage,
    has_impossible_time,
    is_refusal(vacate_code) and outcome in ('evicted', 'held', 'removed') as is_refused,
    earlier_seconds + case when is_refused then seconds else 0 end as earlier_seconds,
    attempt_started_at as started_at,
    case
        when outcome = 'running' then null
        when source <> 'queue' and (source <> 'history' or status = 'completed' or last_status_code = 2) then ended_at
        else attempt_started_at + to_seconds(seconds)
    end as ended_at,
    coalesce(shadow_starts, starts) as number,
    case
        when outcome = 'held' then coalesce(hold_code, vacate_code)
        when (outcome = 'running') is not true and (vacated_at < attempt_started_at) is not true then vacate_code
    end as reason_code,
    case
        when outcome = 'held' then coalesce(hold_reason, nullif(vacate_reason, ''))
        when outcome = 'removed' then coalesce(remove_reason, nullif(vacate_reason, ''))
        when reason_code is not null then nullif(vacate_reason, '')
    end as reason,
    -- A job of the parallel universe has this much on each of its hosts.
    case when universe in ('parallel', 'mpi') then greatest(hosts, 1) else 1 end as host_count,
    coalesce(nullif(allocated_cpus, 0), request_cpus) as cores,
    coalesce(allocated_gpus, request_gpus) as gpus,
    coalesce(allocated_memory_mb, case when is_memory_request_derived is not true then request_memory_mb end)
        as memory_mb,
    -- RemoteUserCpu covers only the last attempt, and is sometimes reset. After one start, the sum is the same.
    case
        when cpu_seconds > 0 or (number <= 1) is not true then cpu_seconds
        else greatest(cpu_seconds, total_user_cpu_seconds + coalesce(total_system_cpu_seconds, 0))
    end as cpu_seconds,
    -- CumulativeSlotTime is weighted by the slot's weight. If that is its cores, it tells earlier attempts' size.
    case when slot_weight = cores and source in ('history', 'queue') then weighted_seconds end
    - case when outcome = 'running' or is_refused then 0 else cores * seconds end as earlier_core_seconds,
    case when input_started_at >= attempt_started_at then seconds_between(input_started_at, input_ended_at) end
        as input_seconds,
    case when output_started_at >= attempt_started_at then seconds_between(output_started_at, output_ended_at) end
        as output_seconds
from ads
