-- One row per job seen in a log.
-- public: yes
-- dated by: first_event_at
-- days from: timelines.first_event_at
-- export: daily
-- handed over: all
select
    timelines.schedd,
    timelines.cluster_id,
    timelines.proc_id,
    timelines.global_job_id,
    timelines.jobmanager,
    timelines.node,
    node_jobs.dag_path,
    timelines.owner,
    timelines.site,
    timelines.execute_host,
    case
        when coalesce(
            node_jobs.is_post_success,
            timelines.is_post_success,
            exit_outcome(timelines.exit_code, timelines.exit_signal, timelines.success_exit_code) = 'succeeded'
        ) then 'succeeded'
        when
            coalesce(timelines.terminated_at, timelines.removed_at) is not null
            or timelines.is_post_success is not null
            then 'failed'
        else 'in_flight'
    end as outcome,
    node_jobs.is_replanned is true as is_replanned,
    timelines.first_event_at,
    timelines.queued_at as submitted_at,
    timelines.started_at,
    coalesce(timelines.terminated_at, timelines.removed_at) as ended_at,
    timelines.last_event_at,
    timelines.exit_code,
    timelines.exit_signal,
    seconds_between(timelines.queued_at, timelines.handed_off_at) as submit_seconds,
    seconds_between(coalesce(timelines.handed_off_at, timelines.queued_at), timelines.started_at) as pending_seconds,
    seconds_between(timelines.last_started_at, timelines.terminated_at) as run_seconds,
    seconds_between(timelines.queued_at, timelines.terminated_at) as total_seconds,
    node_jobs.kickstart_seconds
from internal.timelines
left join internal.node_jobs using (job_key)
where in_scope(
    timelines.first_event_at, timelines.schedd, timelines.owner, timelines.acct_user, timelines.acct_group,
    node_jobs.dag_path
)
