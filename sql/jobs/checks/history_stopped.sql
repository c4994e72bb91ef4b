-- One row per schedd whose history can still be read but has not grown for a day, although jobs have left its queue.
-- check: warn
with histories as materialized (
    select schedd, max(ended_at) as last_at, arg_max(stream, ended_at) as stream from internal.job_records
    group by schedd
    having last_at < (select max(newest_records.newest_at) - interval 24 hour from internal.newest_records)
),

-- Find the last successful reading of each history. A job that left the queue after that is not missing from it.
looked_at as materialized (
    select
        histories.schedd, histories.last_at, streams.path,
        max(coalesce(source_checks.as_of, ingest_runs.ended_at)) as read_at
    from histories
    inner join internal.streams using (stream)
    inner join internal.source_checks on starts_with(streams.path, source_checks.source)
    inner join internal.ingest_runs on source_checks.run = ingest_runs.run
    where source_checks.error is null
    group by all
),

latest_snapshots as (
    select schedd, max(snapshot_at) as latest_at from internal.snapshot_times
    where not is_stray and not is_retirement
    group by schedd
),

queued as materialized (
    select
        global_job_id,
        schedd,
        max(queue_records.snapshot_at) as seen_at,
        max(latest_snapshots.latest_at) as latest_at
    from internal.queue_records
    inner join looked_at using (schedd)
    inner join latest_snapshots using (schedd)
    where queue_records.snapshot_at > looked_at.last_at and queue_records.status <> 'unmaterialized'
    group by global_job_id, schedd
),

endings as (
    select coalesce(global_job_id, job_key::varchar) as job, schedd, coalesce(terminated_at, removed_at) as ended_at
    from internal.timelines
    union all
    select global_job_id, schedd, ended_at from internal.run_records
    where source = 'epoch' and exit_outcome(exit_code, exit_signal, success_exit_code) = 'succeeded'
),

departures as (
    select global_job_id as job, schedd, seen_at as after_at, latest_at as gone_at from queued
    where seen_at < latest_at
    union all
    select endings.job, schedd, endings.ended_at as after_at, endings.ended_at as gone_at
    from endings
    inner join looked_at using (schedd)
    -- A job can end and stay in the queue.
    anti join queued on endings.job = queued.global_job_id and queued.seen_at = queued.latest_at
    where endings.ended_at > looked_at.last_at
)

select
    'gap' as kind,
    'history_stopped' as code,
    looked_at.path,
    min(departures.after_at) as first_seen_at,
    printf(
        'the history of %s has not grown since %s UTC, though at least %d jobs have left its queue; check HISTORY and'
        || ' the free space on that schedd',
        schedd, strftime(looked_at.last_at at time zone 'UTC', '%Y-%m-%d %H:%M'), count(distinct departures.job)
    ) as reason
from departures
inner join looked_at using (schedd)
where
    departures.gone_at < looked_at.read_at
    and not exists (
        select 1 from internal.job_records
        where job_records.global_job_id = departures.job
    )
    -- A schedd that has turned remote history off is already reported, as the issue no_remote_history.
    and not exists (
        select 1 from internal.issues
        where
            issues.code = 'no_remote_history' and issues.path = looked_at.path and not exists (
                select 1 from internal.resolutions
                where resolutions.code = issues.code and resolutions.path = issues.path and resolutions.run > issues.run
            )
    )
group by schedd, looked_at.path, looked_at.last_at
having max(departures.gone_at) > looked_at.last_at + interval 24 hour
