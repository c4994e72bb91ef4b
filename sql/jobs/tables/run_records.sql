-- One row per execution attempt in epoch or startd history. The columns stream and position locate its ad in the lake.
-- If both the schedd and the startd recorded an attempt, the schedd's record is kept.
-- write: merge by (cluster_id, global_job_id, attempt_key) prefer (source asc, stream desc, position desc)
-- forget: by (stream) in replaced_streams
-- first columns: global_job_id, schedd, cluster_id, proc_id, attempt, owner, accounting_group, site, execute_host,
--   submitted_at, started_at, ended_at, exit_code, exit_signal, cpu_seconds, memory_usage_mb, source
with records as (
    select
        *,
        coalesce(written_at, banner_time) as ended_at,
        -- Trust the exit status only if the program ended by itself. An interrupted attempt carries the status of its
        -- killed program, or of an earlier attempt. Up to HTCondor 24.7, the attribute ToE says which case it is. Later
        -- versions show it by the vacate reason, which each start deletes.
        coalesce(
            exit_report like '%OWN_ACCORD%',
            usage.vacate_code is null and (usage.vacated_at > last_started_at) is not true
        ) and not is_refusal(usage.vacate_code) as has_own_exit
    from staged_runs
)

select
    * exclude (
        global_job_id, is_signalled, exit_code, exit_signal, exit_report, slot, last_started_at, has_own_exit,
        written_at, banner_time, is_epoch, user_cpu_seconds, system_cpu_seconds, memory_usage_mb
    ),
    job_id_or_stand_in(global_job_id, cluster_id, proc_id, submitted_at) as global_job_id,
    job_id_schedd(global_job_id) as schedd,
    coalesce(attempt, epoch_us(last_started_at)) as attempt_key,
    slot_host(slot) as execute_host,
    last_started_at as started_at,
    case when has_own_exit and is_signalled is not true then exit_code end as exit_code,
    case when has_own_exit and is_signalled then exit_signal end as exit_signal,
    user_cpu_seconds + coalesce(system_cpu_seconds, 0) as cpu_seconds,
    nullif(memory_usage_mb, 0) as memory_usage_mb,
    case when is_epoch then 'epoch' else 'startd' end as source
from records
