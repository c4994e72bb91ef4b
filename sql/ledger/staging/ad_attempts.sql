-- One row per ad of a job in changed_jobs, from history, a queue snapshot, or epoch or startd history. Each describes
-- the latest attempt that the ad knows, and the total time of those before it. If the job never ran, started_at is
-- NULL.
-- write: scratch
-- column trust: Ranks the source (1 history, 2 epoch, 3 startd, 4 queue). Where ads disagree, the lowest wins.
-- column is_refused: Whether the startd refused the latest start, which therefore does not count as an attempt.
-- column earlier_seconds: The wall time of all attempts before this one. If is_refused, all of the job's wall time.
-- column least_seconds: A lower bound on the attempt's time, set if a shadow reconnected to it and the ad does not say
--   when it ended. The rest of its time is then included in earlier_seconds.
-- column holds: How often the job had been held when the ad was written. NULL if it was held but the ad has no count.

-- After a restart, a schedd reconnects to its running jobs with new shadows. It adds most of the attempt's time so far
-- to RemoteWallClockTime, and counts LastRemoteWallClockTime only from the reconnection. The length of such an attempt
-- is therefore taken from its start and end dates where possible.
with ended_jobs as (
    select
        * exclude (usage, started_at, last_wall_seconds),
        usage.*,
        started_at as first_started_at,
        case when status = 'completed' or usage.last_status_code = 2 then ended_at end as stopped_at,
        -- Some schedds have written a timestamp into RemoteWallClockTime instead of a duration.
        (wall_seconds < 0 or wall_seconds > seconds_between(submitted_at, ended_at) + 366 * 86400) is true
            as has_impossible_time,
        case when not has_impossible_time then wall_seconds end as all_seconds,
        case when not has_impossible_time and last_wall_seconds > 0 then last_wall_seconds end as last_seconds,
        seconds_between(last_started_at, stopped_at) as dated_seconds,
        -- The ad can reach history before the schedd has added the last attempt's time.
        (
            coalesce(usage.reconnects, 0) = 0 and committed_seconds > 0 and abs(committed_seconds - dated_seconds) <= 60
            and (all_seconds = 0 or dated_seconds - coalesce(last_seconds, all_seconds) > 60)
        ) is true as lacks_last_time
    from rows_of_jobs('internal.job_records', 'changed_jobs') as job_records
),

finished as (
    select
        * exclude (ended_at),
        'history' as source,
        1 as trust,
        ended_at as job_ended_at,
        ended_at as seen_at,
        case
            when (reconnects > 0 or lacks_last_time) and dated_seconds is not null then dated_seconds
            when reconnects > 0
                then greatest(last_seconds, all_seconds - seconds_between(first_started_at, last_started_at))
            else least(all_seconds, coalesce(last_seconds, case
                when all_seconds is null or starts > 1 or last_started_at > first_started_at
                    then seconds_between(last_started_at, ended_at)
            end))
        end as seconds,
        coalesce(last_started_at, case when seconds > 0 then ended_at - to_seconds(seconds) end) as attempt_started_at,
        case
            when lacks_last_time then least(all_seconds, seconds_between(first_started_at, last_started_at))
            else all_seconds - seconds
        end as earlier_seconds,
        case
            when status = 'completed'
                then coalesce(exit_outcome(exit_code, exit_signal, success_exit_code), 'failed')
            when is_removed_while_held then 'held'
            when last_status_code = 1 then 'evicted'
            else 'removed'
        end as ending
    from ended_jobs
),

recorded as (
    select
        * exclude (usage, started_at, ended_at, attempt),
        usage.*,
        case when source = 'epoch' then 2 else 3 end as trust,
        started_at as attempt_started_at,
        ended_at as stopped_at,
        ended_at as seen_at,
        attempt as shadow_starts,
        seconds_between(started_at, ended_at) as seconds,
        case
            when source = 'epoch'
                then seconds_before(usage.wall_seconds, usage.first_started_at, started_at, usage.shadow_started_at)
        end as earlier_seconds,
        case
            when usage.hold_code is not null then 'held'
            -- Up to HTCondor 24.7, an attempt that ended by itself can still carry an earlier attempt's vacate code.
            when
                usage.vacate_code is null
                or (usage.vacated_at < started_at and coalesce(exit_code, exit_signal) is not null)
                then exit_outcome(exit_code, exit_signal, success_exit_code)
            else vacate_outcome(usage.vacate_code, usage.vacate_subcode)
        end as ending
    from rows_of_jobs('internal.run_records', 'changed_jobs') as run_records
    where
        not is_refusal(usage.vacate_code)
        -- Older versions have no codes for a refused start. There it shows as code 1006 within two seconds.
        and (usage.vacate_code = 1006 and ending = 'evicted' and seconds <= 2) is not true
),

-- Keep one snapshot per attempt, normally the latest. Prefer one in which the job's previous status is running, because
-- that shows how and when the attempt stopped.
queued as (
    select
        * exclude (usage, started_at, last_started_at),
        usage.*,
        'queue' as source,
        4 as trust,
        started_at as first_started_at,
        last_started_at as attempt_started_at,
        max(snapshot_at) over of_attempt as seen_at,
        usage.user_cpu_seconds + coalesce(usage.system_cpu_seconds, 0) as cpu_seconds,
        is_running(status) as is_running,
        case when not is_running and usage.last_status_code = 2 and usage.reconnects > 0 then status_changed_at end
            as stopped_at,
        case
            when is_running then seconds_between(last_started_at, snapshot_at)
            when stopped_at is not null then seconds_between(last_started_at, stopped_at)
            when usage.reconnects > 0
                then greatest(
                    usage.last_wall_seconds, usage.wall_seconds - seconds_between(started_at, last_started_at)
                )
            when usage.last_wall_seconds > 0 then least(usage.last_wall_seconds, usage.wall_seconds)
            when starts > 1 or last_started_at > started_at
                then least(seconds_between(last_started_at, status_changed_at), usage.wall_seconds)
            else usage.wall_seconds
        end as seconds,
        case
            when is_running
                then seconds_before(usage.wall_seconds, started_at, last_started_at, usage.shadow_started_at)
            else usage.wall_seconds - seconds
        end as earlier_seconds,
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
        end as ending
    from rows_of_jobs('internal.queue_records', 'changed_jobs') as queue_records
    window of_attempt as (partition by global_job_id, last_started_at)
    qualify row_number() over (
        of_attempt order by (not is_running and usage.last_status_code = 2) is true desc, snapshot_at desc
    ) = 1
),

every_ad as (
    select * from finished
    union all by name
    select * from recorded
    union all by name
    select * from queued
),

-- A job that went back to idle looks evicted. But if its program exited at every start, it was queued for a retry, and
-- the outcome comes from its last exit status.
ads as (
    select
        * exclude (exit_code, exit_signal, ending),
        (ending = 'evicted' and trust in (1, 4) and starts > 0 and completions >= starts) is true as is_retried,
        case when not is_retried then exit_code when is_signalled is not true then last_exit_code end as exit_code,
        case when not is_retried then exit_signal when is_signalled then last_exit_signal end as exit_signal,
        case
            when is_retried
                then coalesce(
                    exit_outcome(last_exit_code, case when is_signalled then last_exit_signal end, success_exit_code),
                    'failed'
                )
            else ending
        end as outcome
    from every_ad
)

select
    hash(global_job_id) as job,
    global_job_id, schedd, cluster_id, proc_id, owner, acct_group, acct_user, project, executable, universe, workflow,
    dag_path, submitted_at, first_started_at, job_ended_at, success_exit_code, committed_seconds, source, trust,
    seen_at, site, execute_host, seconds, outcome, exit_code, exit_signal, memory_usage_mb, gpus_usage,
    has_impossible_time, gpu_model,
    due_at(deferred_until, materialized_at, factory_limit, global_job_id) as due_at,
    times_held(holds, hold_code) as times_held,
    hold_code is not null as has_hold_code,
    coalesce(holds, case when hold_code is null then 0 end) as holds,
    is_refusal(vacate_code) and outcome in ('evicted', 'held', 'removed') as is_refused,
    earlier_seconds + case when is_refused then seconds else 0 end as earlier_seconds,
    case when reconnects > 0 and stopped_at is null and outcome <> 'running' then seconds end as least_seconds,
    attempt_started_at as started_at,
    case
        when stopped_at is not null then stopped_at
        when outcome = 'running' or trust in (2, 3) or reconnects > 0 then null
        else attempt_started_at + to_seconds(seconds)
    end as ended_at,
    case when reconnects > 0 then greatest(starts, shadow_starts - reconnects) else coalesce(shadow_starts, starts) end
        as number,
    case
        when outcome = 'held' then coalesce(hold_code, vacate_code)
        when (outcome = 'running') is not true then vacate_code
    end as reason_code,
    case
        when outcome = 'held' then coalesce(hold_reason, nullif(vacate_reason, ''))
        when outcome = 'removed' then coalesce(remove_reason, nullif(vacate_reason, ''))
        when reason_code is not null then nullif(vacate_reason, '')
    end as reason,
    -- A job of the parallel universe has the cores, GPUs and memory below on each of its hosts.
    case when universe in ('parallel', 'mpi') then greatest(hosts, 1) else 1 end as host_count,
    coalesce(nullif(allocated_cpus, 0), request_cpus) as cores,
    coalesce(allocated_gpus, request_gpus) as gpus,
    coalesce(allocated_memory_mb, case when is_memory_request_derived is not true then request_memory_mb end)
        as memory_mb,
    -- RemoteUserCpu covers only the last attempt, and is sometimes reset to 0. If the job started only once, its
    -- cumulative CPU time can be used instead.
    case
        when cpu_seconds > 0 or (number <= 1) is not true then cpu_seconds
        else greatest(cpu_seconds, total_user_cpu_seconds + coalesce(total_system_cpu_seconds, 0))
    end as cpu_seconds,
    -- CumulativeSlotTime is wall time multiplied by the slot's weight. If the weight is the number of cores,
    -- subtracting this attempt leaves the core-seconds of the earlier ones.
    case
        when slot_weight = cores and trust in (1, 4) and (reconnects > 0 or lacks_last_time) is not true
            then weighted_seconds
    end
    - case when outcome = 'running' or is_refused then 0 else cores * seconds end as earlier_core_seconds,
    case when input_started_at >= attempt_started_at then seconds_between(input_started_at, input_ended_at) end
        as input_seconds,
    case when output_started_at >= attempt_started_at then seconds_between(output_started_at, output_ended_at) end
        as output_seconds
from ads
