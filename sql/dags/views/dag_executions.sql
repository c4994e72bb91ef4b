-- One row per start of DAGMan on a DAG file.
-- public: yes
-- column status: succeeded, failed, aborted, removed or running; cut_off for an earlier one that never ended.
-- column error: Errors that DAGMan reported and that belong to no node.
-- column is_halted: Whether the DAG was halted at this execution's last line.
-- column crash: The failed assertion or signal with which DAGMan itself died.
-- column started_at: When this execution started.
-- column remove_reason: Why DAGMan's own job was removed, and by whom.
-- column machine: The machine whose lake the DAG's files came from; NULL for this one.
with numbered as (
    select
        *,
        row_number() over (partition by dag_path order by stream, ordinal) as execution,
        execution = count(*) over (partition by dag_path) as is_latest
    from internal.dagman_executions
),

-- Find DAGMan's own job by its cluster id and its log. If the run's folder is a copy, the log is stored under the
-- original's path, so match by the DAG's file name and start time instead (is_own is then false). Such a match gives
-- the owner but not the ending, because the original may have run on after the copy was made.
by_id as (
    select timelines.*, executions.dag_path, executions.execution_key, dag_logs.log_path is not null as is_own
    from internal.dagman_executions as executions
    inner join internal.timelines on executions.dagman_cluster_id = timelines.cluster_id
    left join internal.dag_logs
        on executions.dag_path = dag_logs.dag_path and timelines.managed_dag_path || '.dagman.log' = dag_logs.log_path
    where
        timelines.managed_dag_path is not null
        and (
            dag_logs.log_path is not null
            or (
                parse_filename(timelines.managed_dag_path) = parse_filename(executions.dag_path)
                and abs(epoch(executions.started_at) - epoch(timelines.last_started_at)) <= 5
            )
        )
),

-- Since HTCondor 25.11, dagman.out may not name DAGMan's job. Then take the job in the DAG's .dagman.log that was
-- running when the execution started.
by_time as (
    select timelines.*, executions.dag_path, executions.execution_key, true as is_own
    from internal.dagman_executions as executions
    inner join internal.dag_logs using (dag_path)
    inner join internal.timelines on timelines.managed_dag_path || '.dagman.log' = dag_logs.log_path
    where
        executions.dagman_cluster_id is null
        and executions.started_at + interval 2 second >= coalesce(timelines.started_at, timelines.first_event_at)
        and (executions.started_at > coalesce(timelines.terminated_at, timelines.removed_at)) is not true
),

dagman_jobs as (
    select * from (
        select * from by_id
        union all
        select * from by_time
    ) as candidates
    qualify row_number() over (
        partition by dag_path, execution_key order by is_own desc, first_event_at desc, cluster_id desc
    ) = 1
)

select
    numbered.dag_path,
    numbered.execution,
    numbered.is_latest,
    -- A DAGMan that was killed writes no exit line, but the event log of its own job may show how it ended.
    case
        when numbered.status <> 'running' then numbered.status
        when not numbered.is_latest then 'cut_off'
        when not dagman_jobs.is_own then 'running'
        when dagman_jobs.removed_at is not null then 'removed'
        when dagman_jobs.exit_code = 0 then 'succeeded'
        when dagman_jobs.terminated_at is not null then 'failed'
        else 'running'
    end as status,
    numbered.execution_key,
    numbered.started_at,
    numbered.last_line_at,
    coalesce(numbered.dagman_cluster_id, dagman_jobs.cluster_id) as dagman_cluster_id,
    numbered.version,
    numbered.exit_status,
    numbered.signal,
    numbered.nodes,
    numbered.is_recovery,
    dag_structures.has_dag_file,
    numbered.has_cycle,
    numbered.error,
    dagman_jobs.schedd,
    dagman_jobs.owner,
    dagman_jobs.remove_reason,
    numbered.halt is not null as is_halted,
    numbered.crash,
    path_machine(numbered.dag_path) as machine
from numbered
inner join internal.dag_structures using (dag_path)
left join dagman_jobs using (dag_path, execution_key)
