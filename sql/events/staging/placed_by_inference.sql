-- One row per copy of an event whose own log does not show which job it belongs to, with the job that is inferred. The
-- job is taken from another log that holds the same event, or else is the row of candidates that fits best. If several
-- fit equally well, job_key is NULL.
-- write: scratch
with open_copies as (
    select
        *,
        dense_rank() over (
            partition by log_key, cluster_id, proc_id, event_number, event_at, content order by file_key, position
        ) as occurrence
    from placed_by_own_log
    where job_key is null and cluster_id > 0 and proc_id > -1000
),

open_ids as (
    select distinct cluster_id, proc_id from open_copies
),

related as (
    select * from placed_by_own_log
    semi join open_ids using (cluster_id, proc_id)
),

-- A log can hold several identical events. Number them, so that the nth in one log is matched with the nth in another.
known_events as (
    select distinct
        cluster_id, proc_id, event_number, event_at, content, job_key,
        dense_rank() over (
            partition by log_key, job_key, event_number, event_at, content order by file_key, position
        ) as own_occurrence
    from related
    where job_key is not null
),

in_other_logs as (
    select
        *,
        row_number() over (
            partition by cluster_id, proc_id, event_number, event_at, content order by job_key, own_occurrence
        ) as occurrence
    from known_events
),

-- Find up to when each job's own log is complete. An earlier event that is not in that log belongs to another job. A
-- DAG's node log records only some kinds of event, so it counts for main_until but not for all_until.
coverage as (
    select
        related.job_key,
        max(related.event_at) filter (where streams.path not like '%.nodes.log') as all_until,
        max(related.event_at) as main_until,
        max(related.event_at) filter (where related.event_number in (5, 9)) as ended_at
    from related
    inner join internal.streams using (stream)
    where related.job_key is not null and related.log_key <> 0 and related.event_number <> 0
    group by related.job_key
),

-- When several jobs in a log share an id, all have ended once the log has as many end events as submit events.
balances as (
    select
        *,
        sum(case when event_number = 0 then 1 else -1 end) over (
            partition by log_key, cluster_id, proc_id order by event_at, position
        ) as still_open
    from related
    where event_number in (0, 5, 9)
),

settled as (
    select log_submissions.job_key, min(balances.event_at) as ended_at
    from log_submissions
    inner join balances using (log_key, cluster_id, proc_id)
    where balances.still_open = 0 and balances.event_at >= log_submissions.submitted_at
    group by log_submissions.job_key
),

lives as (
    select
        candidates.*,
        coverage.all_until,
        coverage.main_until,
        least(
            coalesce(candidates.ended_at, coverage.ended_at, settled.ended_at),
            -- A schedd reuses an id only after losing its queue, so the earlier job is over when the id is used again.
            lead(candidates.submitted_at) over (
                partition by candidates.schedd, candidates.cluster_id, candidates.proc_id
                order by candidates.submitted_at
            ) - interval 6 second
        ) as over_at
    from candidates
    semi join open_ids using (cluster_id, proc_id)
    left join coverage using (job_key)
    left join settled using (job_key)
),

looked_up as (
    select open_copies.* replace (in_other_logs.job_key as job_key)
    from open_copies
    left join in_other_logs using (cluster_id, proc_id, event_number, event_at, content, occurrence)
),

scored as (
    select
        looked_up.stream,
        looked_up.position,
        lives.job_key,
        log_submissions.position < looked_up.position and looked_up.log_key <> 0 as is_in_log,
        epoch(looked_up.event_at) - epoch(lives.over_at) as seconds_after_end,
        looked_up.event_at <= lives.all_until
        or (looked_up.event_at <= lives.main_until and looked_up.event_number not in (6, 21, 22, 23, 25, 26, 28, 40))
        or (
            looked_up.event_number in (1, 4, 5, 6, 40)
            and looked_up.event_at < least(lives.seen_at, lives.started_at - interval 5 second)
        ) as is_ruled_out,
        -- Prefer a job that was submitted in this log, then one that had not yet ended, then one that is not ruled out.
        -- The weights make each test count for more than all later ones together.
        4 * (is_in_log is true)::integer
        + 2 * ((seconds_after_end > 5) is not true)::integer
        + (is_ruled_out is not true)::integer as score
    from looked_up
    inner join lives using (cluster_id, proc_id)
    left join log_submissions on looked_up.log_key = log_submissions.log_key and lives.job_key = log_submissions.job_key
    where
        looked_up.job_key is null
        and (
            is_in_log
            -- A POST script can end long after its job.
            or (epoch(looked_up.event_at) >= epoch(lives.submitted_at) - 5 and (seconds_after_end > 86400) is not true)
        )
),

best as (
    select * from scored
    qualify rank() over (partition by stream, position order by score desc) = 1
),

chosen as (
    select stream, position, case when count(*) = 1 then min(job_key) end as job_key, true as has_candidates
    from best
    group by stream, position
)

select
    looked_up.stream,
    looked_up.position,
    case
        when looked_up.job_key is not null then looked_up.job_key
        when chosen.has_candidates then chosen.job_key
        -- If no known job fits, the event gets a job of its own, whose schedd is unknown.
        else submission_key(null, looked_up.cluster_id, looked_up.proc_id, null::timestamptz)
    end as job_key
from looked_up
left join chosen using (stream, position)
