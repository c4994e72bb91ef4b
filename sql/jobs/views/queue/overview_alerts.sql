-- One row per queued job and alert, measured at the time of its snapshot.
-- public: yes
-- export: whole
-- handed over: all
-- column site: Where it runs, else its desired sites, with commas between.
with raised as (
    select
        queue.*,
        seconds_between(queue.last_started_at, queue.snapshot_at) as running_seconds,
        unnest([
            case
                when queue.status = 'running' and running_seconds > thresholds.long_running_hours * 3600
                    then 'long_running'
            end,
            case when queue.status = 'running' and queue.starts > thresholds.max_starts then 'restarted' end,
            case
                when
                    queue.status = 'idle'
                    and coalesce(queue.max_walltime_minutes > thresholds.long_walltime_hours * 60, queue.has_cms_task)
                    then 'long_walltime'
            end,
            -- Hold code 16 only means that the job's input is being spooled, so it raises no alert.
            case when queue.status in ('removed', 'held') and queue.hold_code is distinct from 16 then queue.status end
        ]) as alert
    from internal.counted_queue as queue
    cross join internal.thresholds
)

select
    alert,
    coalesce(case when status <> 'idle' then site end, nullif(array_to_string(desired_sites, ','), ''), 'unknown')
        as site,
    coalesce(workflow, 'unknown') as workflow,
    schedd,
    cluster_id,
    proc_id,
    global_job_id,
    owner,
    case alert
        when 'long_running' then 'running for ' || duration_text(running_seconds)
        when 'restarted' then printf('started %d times', starts)
        when 'long_walltime'
            then coalesce('asks for ' || duration_text(max_walltime_minutes * 60.0), 'no MaxWallTimeMins')
        when 'removed' then remove_reason
        when 'held' then hold_reason
    end as reason
from raised
where alert is not null
