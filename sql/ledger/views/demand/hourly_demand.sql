-- One row per hour, group, and whether the jobs need a GPU: what they held and what they waited for, on average.
-- write: kept by day
-- dated by: day
-- days from: attempts.slot_started_at to slot_ended_at, attempts.waiting_from to slot_started_at,
--   unserved_waits.waiting_from to ended_at
with alarms as (
    select data_at, unnest(whom.owners) as owner, whom.groups from internal.alarm_records
    where kind = 'unmatchable' and state <> 'ended'
),

-- Only tonight's jobs are matched, against tonight's slots. For a job that has gone or could not be judged, only an
-- earlier alarm about its owner tells that it could not match.
unserved as (
    select waits.* from internal.unserved_waits as waits
    anti join internal.job_pairs on waits.global_job_id = job_pairs.uncounted_id
    left join internal.unmatched_jobs on waits.global_job_id = unmatched_jobs.global_job_id
    anti join alarms
        on
            (waits.is_abandoned or unmatched_jobs.global_job_id is not null)
            and alarms.data_at between waits.waiting_from and waits.ended_at
            and waits.owner = alarms.owner
            and list_contains(alarms.groups, coalesce(waits.acct_group, '')) is not false
    cross join internal.thresholds
    where
        (unmatched_jobs.is_unmatchable is not true or thresholds.has_other_slots)
        and (getvariable('since') is null or waits.ended_at > getvariable('since')::timestamptz)
),

spells as (
    select
        schedd, owner, acct_user, acct_group, dag_path, cores, gpus, memory_mb,
        unnest([true, false]) as is_waiting,
        unnest([epoch(waiting_from), epoch(slot_started_at)]) as began,
        unnest([epoch(slot_started_at), epoch(slot_ended_at)]) as ended
    from internal.counted_attempts
    where
        getvariable('since') is null or slot_ended_at > getvariable('since')::timestamptz
        or slot_started_at > getvariable('since')::timestamptz
    union all by name
    select
        schedd, owner, acct_user, acct_group, dag_path, cores, gpus, memory_mb,
        true as is_waiting,
        epoch(waiting_from) as began,
        epoch(ended_at) as ended
    from unserved
),

-- Hours are numbered from 1970. In some zones they begin at half past those of UTC, which `shift` allows for.
period as (
    select
        (epoch(day_start(date '2026-01-01')) % 3600)::bigint as shift,
        ceil((epoch(getvariable('since')::timestamptz) - shift) / 3600) as first_hour,
        floor((epoch(getvariable('until')::timestamptz) - shift) / 3600) as last_hour
    -- A `since` of infinity asks for rows without a time, and there are none.
    where isfinite(getvariable('since')::timestamptz) is not false
),

by_hour as (
    select
        spells.acct_group, spells.cores, spells.gpus, spells.memory_mb, spells.is_waiting, spells.began, spells.ended,
        period.shift + 3600 * unnest(range(
            greatest(floor((spells.began - period.shift) / 3600), period.first_hour)::bigint,
            least(ceil((spells.ended - period.shift) / 3600), period.last_hour + 1)::bigint
        )) as hour_at
    from spells
    cross join period
    where
        spells.began < spells.ended
        and is_chosen(spells.schedd, spells.owner, spells.acct_user, spells.acct_group, spells.dag_path)
),

cut as (
    select *, least(ended, hour_at + 3600) - greatest(began, hour_at) as seconds from by_hour
),

summed as (
    select
        hour_at,
        acct_group,
        gpus > 0 as needs_gpu,
        sum(case when is_waiting then 0 else cores * seconds end) / 3600 as used_cores,
        sum(case when is_waiting then 0 else gpus * seconds end) / 3600 as used_gpus,
        sum(case when is_waiting then 0 else memory_mb * seconds end) / 3600 / 1024 as used_gib,
        sum(case when is_waiting then seconds else 0 end) / 3600 as waiting_jobs,
        sum(case when is_waiting then cores * seconds else 0 end) / 3600 as waiting_cores,
        sum(case when is_waiting then gpus * seconds else 0 end) / 3600 as waiting_gpus,
        sum(case when is_waiting then memory_mb * seconds else 0 end) / 3600 / 1024 as waiting_gib
    from cut
    group by hour_at, acct_group, needs_gpu
)

select to_timestamp(hour_at) as hour, to_timestamp(hour_at)::date as day, * exclude (hour_at) from summed
