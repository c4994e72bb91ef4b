-- One row per job seen in a log.
-- write: replace by (job_key) in outdated_timelines
-- about job: cluster_id, proc_id
-- about logged job: job_key
-- about dagman log: managed_dag_path || '.dagman.log'
-- about dagman cluster: case when managed_dag_path is not null then cluster_id end
-- follows job: cluster_id, proc_id
-- follows logged job: job_key
-- follows job output: global_job_id
-- read back: job_key ubigint, cluster_id bigint, proc_id bigint, node varchar, is_frozen boolean,
--   global_job_id varchar, schedd varchar, first_event_at timestamptz, last_event_at timestamptz
-- column queued_at: When its wait began. For a job that was materialized late, that is before its submit event.
-- column handed_off_at: When the job reached the grid (event 017 or 027).
-- column managed_dag_path: For a DAGMan job, the DAG file that it runs.
-- column is_frozen: Whether keep_days has deleted the job's events, so that this row is never recomputed.
-- Events in the same second are ordered by their position in the log.
with in_order as not materialized (
    select *, (epoch_us(event_at), stream, position) as place from job_events
),

summed as (
    select
        job_key,
        cluster_id,
        proc_id,
        min(event_at) as first_event_at,
        max(event_at) as last_event_at,
        min(event_at) filter (where event_number = 0) as submitted_at,
        min(submitted_from) as address,
        min(event_at) filter (where event_number in (17, 27)) as handed_off_at,
        min(event_at) filter (where event_number = 1) as started_at,
        max(event_at) filter (where event_number = 1) as last_started_at,
        max(event_at) filter (where event_number = 5) as terminated_at,
        min(event_at) filter (where event_number = 9) as removed_at,
        max(node) as node,
        arg_max(site, (event_at, event_number, place)) filter (where site is not null) as logged_site,
        arg_max(execute_host, place) filter (where event_number = 1) as execute_host,
        arg_max_null(exit_code, place) filter (where event_number = 5) as exit_code,
        arg_max_null(exit_signal, place) filter (where event_number = 5) as exit_signal
    from in_order
    group by job_key, cluster_id, proc_id
),

-- Removals, holds, POST scripts and grid submissions are gathered separately, because most jobs have none.
rarer as (
    select
        job_key,
        coalesce(
            arg_max(coalesce(grid_host(rm_contact), grid_host(jm_contact)), place),
            arg_max(grid_host(grid_resource), place)
        ) as remote,
        arg_max(exit_code is not distinct from 0, place) filter (where event_number = 16) as is_post_success,
        arg_max_null(hold_code, place) filter (where event_number = 12) as hold_code,
        arg_max_null(message, place) filter (where event_number = 12) as hold_reason,
        arg_min(message, place) filter (where event_number = 9) as remove_reason
    from in_order
    where event_number in (9, 12, 16, 17, 27)
    group by job_key
),

logs as (
    select
        log_submissions.job_key,
        arg_max(streams.path, (streams.path like '%.nodes.log', streams.path)) as log_path,
        min(log_submissions.log_key) as log_key,
        min(streams.path[:-12]) filter (where streams.path like '%.dagman.log') as managed_dag_path
    from log_submissions
    inner join internal.streams using (log_key)
    where log_submissions.log_key <> 0
    group by log_submissions.job_key
),

-- Events 035 and 036 are the submission and the end of a cluster whose jobs the schedd materializes.
factories as (
    select
        summed.job_key,
        arg_max_null(
            case when logged.event_number = 35 and logged.submitted_from = summed.address then logged.event_at end,
            (logged.event_at, logged.event_number = 35)
        ) as submitted_at
    from summed
    inner join internal.event_copies as logged using (cluster_id)
    where logged.event_number in (35, 36) and logged.event_at < summed.submitted_at
    group by summed.job_key
),

-- A job that fails and then starts again has not ended.
timed as (
    select
        *,
        coalesce(last_started_at > terminated_at and exit_code is distinct from 0, false) as is_rerunning
    from summed
)

select
    timed.* exclude (is_rerunning, logged_site, address) replace (
        case when not timed.is_rerunning then timed.terminated_at end as terminated_at,
        case when not timed.is_rerunning then timed.exit_code end as exit_code,
        case when not timed.is_rerunning then timed.exit_signal end as exit_signal
    ),
    rarer.* exclude (job_key, remote),
    logs.* exclude (job_key),
    case
        when epoch(timed.submitted_at) - epoch(coalesce(candidates.cluster_submitted_at, factories.submitted_at)) > 5
            then coalesce(candidates.cluster_submitted_at, factories.submitted_at)
        else timed.submitted_at
    end as queued_at,
    candidates.global_job_id,
    candidates.schedd,
    candidates.owner,
    candidates.acct_user,
    candidates.acct_group,
    candidates.success_exit_code,
    coalesce(candidates.site, timed.logged_site) as site,
    candidates.dagman_cluster_id,
    coalesce(rarer.remote, candidates.schedd) as jobmanager,
    false as is_frozen
from timed
left join rarer using (job_key)
left join logs using (job_key)
left join factories using (job_key)
left join candidates using (job_key)
