-- One row per attempt of a job. This table is the ledger, from which all hours and failure rates are computed.
-- If a job's ad has more wall time than its known attempts explain, the rest gets one more row, with is_estimate set.
-- write: replace by (cluster_id, proc_id) in changed_jobs
-- about job: cluster_id, proc_id
-- follows logged job: job_key
-- follows host: execute_host
-- column job: Identifies the job, even if only a log knows it. It is the hash of global_job_id, if there is one.
-- column dated_at: Its start, or its end if the start is unknown. It is stored so that a filter on it can skip rows.
-- column waiting_from: From when until slot_started_at the job is known to have been idle and free to start. Unlike
--   queued_at, it leaves out time on hold, deferred or not yet materialized, and is NULL if that cannot be done.
-- column job_ended_at: When the job ended for good. NULL while it may run again.
-- column unrecorded_attempts: How many of the job's earlier attempts are counted in an ad but left no record.
-- column kept_share: For an attempt before the last, the share of its work that a checkpoint saved.
with of_ads as (
    select
        job,
        arg_min(
            columns(
                '^(global_job_id|schedd|cluster_id|proc_id|owner|acct_group|acct_user|project|executable|universe'
                || '|workflow|dag_path|submitted_at|committed_seconds|job_ended_at|host_count|cores|gpus|memory_mb)$'
            ),
            trust * 1e11 - coalesce(epoch(seen_at), 0)
        ),
        min(first_started_at) filter (where source <> 'startd') as first_started_at,
        bool_or(has_impossible_time) as has_impossible_time,
        max(due_at) as due_at,
        max(times_held) as times_held,
        max(site) filter (where source = 'history') as last_site,
        max(seen_at) filter (where source = 'queue' and outcome in ('running', 'evicted', 'held')) as queued_until,
        arg_max(
            {
                'started_at': started_at, 'number': number, 'least_seconds': least_seconds,
                'seconds': earlier_seconds, 'core_seconds': earlier_core_seconds
            },
            epoch(started_at) * 10 - trust
        ) filter (where earlier_seconds is not null and started_at is not null) as before_latest
    from ad_attempts
    anti join lone_jobs using (job)
    group by job
),

of_logs as (
    select distinct job, job_key, global_job_id, schedd, cluster_id, proc_id, logged_at, job_ended_at from log_attempts
    anti join lone_jobs using (job)
),

jobs_known as (
    select
        job,
        of_ads.* exclude (job, global_job_id, schedd, cluster_id, proc_id, job_ended_at, due_at),
        greatest(of_ads.due_at, of_logs.logged_at) as due_at,
        of_logs.job_key,
        coalesce(of_ads.global_job_id, of_logs.global_job_id) as global_job_id,
        coalesce(of_ads.schedd, of_logs.schedd) as schedd,
        coalesce(of_ads.cluster_id, of_logs.cluster_id) as cluster_id,
        coalesce(of_ads.proc_id, of_logs.proc_id) as proc_id,
        coalesce(of_ads.job_ended_at, of_logs.job_ended_at) as job_ended_at
    from of_ads
    full join of_logs using (job)
),

ordered as (
    select
        *,
        row_number() over in_order as place,
        lead(job) over in_order is null as is_last,
        lag(ended_at) over in_order as previous_ended_at,
        lag(outcome) over in_order as previous_outcome,
        count(*) filter (where outcome = 'held') over of_job as held_attempts,
        -- A log gives no cores, GPUs or memory for an attempt that is running or was lost with its machine. The
        -- smallest values among the job's other attempts serve as a fallback.
        min(cores) over of_job as least_cores,
        min(gpus) over of_job as least_gpus,
        min(memory_mb) over of_job as least_memory_mb
    from merged_attempts
    window
        of_job as (partition by job),
        in_order as (partition by job order by coalesce(started_at, ended_at), from_last desc, logged_attempt asc)
),

known as (
    select
        job,
        own.source,
        -- An ad may number an attempt higher than its place here. The difference is attempts that left no record.
        greatest(max(own.number - own.place) over (partition by job order by own.place), 0) as unrecorded_attempts,
        own.place + unrecorded_attempts as attempt,
        own.is_last,
        coalesce(
            own.queued_at,
            case when (own.number > own.place) is not true then own.previous_ended_at end,
            case
                when own.place = 1 and (own.number > 1 or whole.first_started_at < own.slot_started_at) is not true
                    then whole.submitted_at
            end
        ) as queued_at,
        -- Only a log tells when a hold ended. Without one, the wait after a held attempt has no known beginning, and
        -- nor has any wait of a job that was also held while it was idle.
        own.queued_at is not null
        or (own.previous_outcome = 'held' or whole.times_held > own.held_attempts) is not true as is_wait_known,
        own.started_at,
        own.ended_at,
        -- One shadow can run a job several times, so the shadow's start may lie before the previous attempt's end.
        -- Count from that end, so that no time is counted twice.
        case
            when own.previous_ended_at > own.slot_started_at then least(own.previous_ended_at, own.started_at)
            else own.slot_started_at
        end as held_from,
        case
            when holds_a_slot(whole.universe) and own.slot_seconds is not null
                then greatest(own.slot_seconds - seconds_between(own.slot_started_at, held_from), 0)
        end as slot_seconds,
        case
            when own.outcome is not null then own.outcome
            when own.is_last and whole.job_ended_at is null then 'running'
            else 'evicted'
        end as outcome,
        case when own.outcome not in ('succeeded', 'failed') then nullif(own.reason_code, 0) end as reason_code,
        case when own.outcome not in ('succeeded', 'failed') then own.reason end as reason,
        coalesce(own.site, case when own.is_last then whole.last_site end, own.grid_site) as site,
        coalesce(own.cores, whole.cores, own.least_cores, 1) * coalesce(whole.host_count, 1) as cores,
        coalesce(own.gpus, whole.gpus, own.least_gpus, 0) * coalesce(whole.host_count, 1) as gpus,
        coalesce(own.memory_mb, whole.memory_mb, own.least_memory_mb) * coalesce(whole.host_count, 1) as memory_mb,
        own.memory_usage_mb * coalesce(whole.host_count, 1) as memory_usage_mb,
        coalesce(whole.host_count, 1) as hosts,
        own.cpu_seconds as cpu_reading,
        own.gpu_model, own.acct_group, own.acct_user,
        own.execute_host, own.exit_code, own.exit_signal, own.gpus_usage, own.input_seconds, own.output_seconds,
        own.core_file, own.total_cpu_seconds, own.run_sent_bytes, own.run_received_bytes, own.total_sent_bytes,
        own.total_received_bytes,
        own.slot_started_at < whole.before_latest.started_at as is_earlier
    from ordered as own
    inner join jobs_known as whole using (job)
),

summed as (
    select
        job,
        coalesce(sum(known.slot_seconds) filter (where known.is_earlier), 0) as earlier_seconds,
        -- After a reconnection, the ad counts part of its latest attempt as earlier time. If another source has the
        -- attempt's full length, the difference is that part.
        greatest(
            arg_min(known.slot_seconds - jobs_known.before_latest.least_seconds, known.attempt)
            filter (where not known.is_earlier),
            0
        ) as misplaced_seconds,
        coalesce(sum(known.slot_seconds * known.cores) filter (where known.is_earlier), 0) as earlier_core_seconds,
        count(*) filter (where known.is_earlier) as earlier_attempts,
        arg_max(known.site, known.slot_seconds) filter (where known.is_earlier) as earlier_site,
        arg_max(known.gpu_model, known.slot_seconds) filter (where known.is_earlier) as earlier_gpu_model,
        min(known.attempt) as first_known_attempt,
        max(known.slot_seconds) filter (where known.is_last) as last_seconds,
        max(known.ended_at) filter (where known.is_last and known.outcome in ('succeeded', 'failed', 'removed'))
            as last_ended_at
    from jobs_known
    left join known using (job)
    group by job
),

estimated as (
    select
        job,
        whole.before_latest.seconds - summed.earlier_seconds - summed.misplaced_seconds as slot_seconds,
        coalesce(whole.first_started_at, whole.before_latest.started_at - to_seconds(slot_seconds)) as held_from,
        (whole.before_latest.core_seconds - summed.earlier_core_seconds) / slot_seconds as mean_cores,
        coalesce(
            case when mean_cores >= 1 and whole.host_count = 1 then mean_cores end,
            coalesce(whole.cores, 1) * whole.host_count
        ) as cores,
        coalesce(whole.gpus, 0) * whole.host_count as gpus,
        whole.memory_mb * whole.host_count as memory_mb,
        -- If every attempt is known, the extra time is only their set-up, and is charged to the longest one's site.
        summed.earlier_attempts >= whole.before_latest.number - 1 as is_set_up,
        case when is_set_up then summed.earlier_site end as site,
        case when is_set_up then summed.earlier_gpu_model end as gpu_model,
        -- If the first attempt left no record, this row stands for it, and so has the job's first wait.
        summed.first_known_attempt > 1 and whole.first_started_at is not null and whole.times_held = 0 as is_wait_known,
        false as is_last,
        true as is_estimate
    from jobs_known as whole
    inner join summed using (job)
    where
        whole.before_latest.seconds > summed.earlier_seconds + summed.misplaced_seconds and holds_a_slot(whole.universe)
),

every_row as (
    select * exclude (is_earlier), false as is_estimate from known
    union all by name
    select * exclude (mean_cores, is_set_up) from estimated
),

with_jobs as (
    select
        whole.global_job_id, whole.schedd, whole.cluster_id, whole.proc_id, whole.job_key, whole.owner,
        -- A job can be moved to another group between its attempts.
        coalesce(every_row.acct_group, whole.acct_group) as acct_group,
        coalesce(every_row.acct_user, whole.acct_user) as acct_user,
        whole.project, whole.executable, whole.universe, whole.workflow, whole.dag_path, whole.due_at,
        every_row.* exclude (is_wait_known, acct_group, acct_user),
        case
            when every_row.is_wait_known is not true then null
            when every_row.is_estimate then whole.submitted_at
            else every_row.queued_at
        end as idle_at,
        every_row.is_last and whole.has_impossible_time is true as has_impossible_time,
        coalesce(
            whole.job_ended_at,
            case
                when whole.job_key is null and (whole.queued_until >= summed.last_ended_at) is not true
                    then summed.last_ended_at
            end
        ) as job_ended_at,
        case
            when not every_row.is_last and whole.committed_seconds > summed.last_seconds
                then least(ratio(whole.committed_seconds - summed.last_seconds, whole.before_latest.seconds), 1)
        end as kept_share
    from every_row
    inner join jobs_known as whole using (job)
    inner join summed using (job)
    union all by name
    select * from lone_attempts
)

select
    * exclude (due_at, idle_at, held_from, cpu_reading),
    coalesce(started_at, ended_at) as dated_at,
    wait_start(case when holds_a_slot(universe) then idle_at end, due_at, held_from) as waiting_from,
    held_from as slot_started_at,
    held_from + to_seconds(slot_seconds) as slot_ended_at,
    -- Without cgroups a job can use more cores than its slot has, but five times as many is taken for an error.
    (cpu_reading < 0 or cpu_reading > 5 * cores * (slot_seconds + 60)) is true as has_impossible_cpu,
    case when not has_impossible_cpu then cpu_reading end as cpu_seconds
from with_jobs
