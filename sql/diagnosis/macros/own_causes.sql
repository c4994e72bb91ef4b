-- One row per root cause in a DAG's latest execution. A failed sub-DAG is one cause here; dag_diagnoses_of looks inside
-- it.
-- Covers the DAGs that ran in the period of the variables `since` and `until`, and their sub-DAGs. If the list
-- `only_dags` is not NULL, only those DAGs and their sub-DAGs are covered.
create macro own_causes(only_dags) as table
    with recursive subdags as materialized (
        select dag_path, subdag_path from internal.dag_nodes
        where subdag_path is not null
    ),

    asked_for (dag_path) as (
        select dag_path from internal.dagman_executions
        where in_period(last_line_at) and (only_dags is null or list_contains(only_dags::varchar[], dag_path))
        union
        select subdags.subdag_path from asked_for
        inner join subdags using (dag_path)
    ),

    wanted as ( -- noqa: ST03
        select dag_path, node from internal.dag_causes
        semi join asked_for using (dag_path)
    ),

    of_nodes as (
        select
            dag_path,
            node,
            case
                when dag_nodes.kind = 'subdag' and attempts.cause in ('job_exit', 'job_signal') then 'subdag'
                else attempts.cause
            end as cause,
            case attempts.cause
                when 'pre_script' then attempts.pre_exit_code
                when 'post_script' then attempts.post_exit_code
                when 'job_exit' then attempts.job_exit_code
            end as exit_code,
            case attempts.cause
                when 'pre_script' then attempts.pre_exit_signal
                when 'post_script' then attempts.post_exit_signal
                when 'job_signal' then attempts.job_exit_signal
            end as exit_signal,
            dag_nodes.attempts,
            dag_nodes.subdag_path,
            dag_causes.blocked_nodes,
            attempts.site,
            attempts.execute_host,
            attempts.last_stage,
            attempts.cluster_id,
            attempts.proc_id,
            attempts.hold_code,
            attempts.kickstart_exit_code,
            attempts.is_abort_trigger,
            attempts.evidence,
            attempts.evidence_path,
            attempts.headline,
            attempts.owner,
            attempts.ended_at,
            attempts.global_job_id,
            attempts.job_key,
            attempts.reason,
            attempts.words,
            attempts.is_stderr_unset,
            attempts.result = 'held' as is_held,
            attempts.cause = 'post_script'
            and coalesce(attempts.kickstart_exit_signal, attempts.kickstart_exit_code, 0) <> 0 as is_program_failure,
            dag_nodes.kind as node_kind,
            dag_nodes.submit_file,
            node_commands.request_memory as written_memory,
            node_commands.request_disk as written_disk,
            node_commands.periodic_hold as written_policy,
            node_commands.set_by_vars
        from internal.dag_causes
        inner join internal.dag_nodes using (dag_path, node)
        inner join attempts_with_evidence('wanted') as attempts using (dag_path, node, attempt)
        left join internal.node_commands using (dag_path, execution_key, node, attempt)
        where attempts.is_latest
    ),

    waiting as (
        select dag_path, count(*) as nodes from internal.dag_nodes
        where status = 'waiting'
        group by dag_path
    ),

    -- The schedd restarts a DAGMan that crashed. A crash counts as lasting if DAGMan failed for good or crashed twice
    -- in a row. After two crashes, a restarted DAGMan is taken to have recovered only once it has run for a minute more
    -- than twice as long as the previous one.
    executions as (
        select
            *,
            epoch(last_line_at) - epoch(started_at) as seconds,
            case
                when crash is not null and (status = 'failed' or lag(crash) over in_order is not null) then crash
                when
                    exit_status is null and lag(crash, 2) over in_order is not null
                    and seconds <= 60 + 2 * lag(epoch(last_line_at) - epoch(started_at)) over in_order
                    then lag(crash) over in_order
            end as lasting_crash,
            count(crash) over (partition by dag_path, dagman_cluster_id) as crashes
        from internal.dag_executions
        window in_order as (partition by dag_path, dagman_cluster_id order by execution)
    ),

    of_dags as (
        select
            dag_path,
            case
                when latest.lasting_crash is not null then 'dagman_crash'
                when latest.status = 'removed' then 'removed'
                when latest.is_halted then 'halted'
                else 'dag_invalid'
            end as cause,
            0 as attempts,
            -- A DAG that could not be parsed has no nodes to block.
            case when latest.nodes is null then 0 when latest.has_dag_file then coalesce(waiting.nodes, 0) end
                as blocked_nodes,
            case when cause = 'removed' then concat('DAG removed: ', latest.remove_reason) else latest.error end
                as reason,
            case
                when cause = 'dagman_crash'
                    then concat(
                        latest.lasting_crash, chr(10) || 'DAGMan crashed ' || nullif(latest.crashes, 1) || ' times.'
                    )
                when cause = 'halted' then 'The DAG was halted.'
                when cause = 'removed'
                    then coalesce(
                        'DAG removed: ' || latest.remove_reason, 'The DAG was removed; the files do not say by whom.'
                    )
                when latest.error is not null then latest.error
                else concat('DAGMan ended', ' with status ' || latest.exit_status, '; the files do not say why.')
            end as evidence,
            string_split(evidence, chr(10))[case when latest.has_cycle then -1 else 1 end] as headline,
            false as is_abort_trigger,
            false as is_held,
            false as is_program_failure
        from executions as latest
        semi join asked_for using (dag_path)
        left join waiting using (dag_path)
        where
            latest.is_latest and latest.status <> 'succeeded'
            and (
                cause in ('dagman_crash', 'halted')
                or (
                    latest.status <> 'running'
                    and (latest.has_cycle or dag_path not in (select dag_causes.dag_path from internal.dag_causes))
                )
            )
    )

    select * from of_nodes
    union all by name
    select * from of_dags
