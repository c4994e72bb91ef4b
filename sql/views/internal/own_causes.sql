-- One row per root cause in a DAG's latest execution, before sub-DAGs are looked into.
with of_nodes as (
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
        attempts.ended_at
    from internal.dag_causes
    inner join dag_nodes using (dag_path, node)
    inner join dag_attempts as attempts using (dag_path, node, attempt)
    where attempts.is_latest
),

waiting as (
    select dag_path, count(*) as nodes from dag_nodes
    where status = 'waiting'
    group by dag_path
),

of_dags as (
    select
        dag_path,
        case when latest.status = 'removed' then 'removed' else 'dag_invalid' end as cause,
        0 as attempts,
        -- A DAG that could not be parsed has no nodes to block.
        case when latest.nodes is null then 0 when latest.has_dag_file then coalesce(waiting.nodes, 0) end
            as blocked_nodes,
        case
            when latest.status = 'removed'
                then
                    coalesce(
                        'DAG removed: ' || latest.remove_reason, 'The DAG was removed; the files do not say by whom.'
                    )
            when latest.error is not null then latest.error
            else concat('DAGMan ended', ' with status ' || latest.exit_status, '; the files do not say why.')
        end as evidence,
        string_split(evidence, chr(10))[case when latest.has_cycle then -1 else 1 end] as headline,
        false as is_abort_trigger
    from dag_executions as latest
    left join waiting using (dag_path)
    where
        latest.is_latest and latest.status not in ('succeeded', 'running')
        and (latest.has_cycle or dag_path not in (select dag_causes.dag_path from internal.dag_causes))
)

select * from of_nodes
union all by name
select * from of_dags
