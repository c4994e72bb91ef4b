-- The rows of dag_diagnoses for the DAG files in the list `only_dags` and their sub-DAGs, or for all if it is NULL.
create macro dag_diagnoses_of(only_dags) as table
    with recursive troubles as ( -- noqa: ST03
        select * from dag_troubles(only_dags)
    ),

    causes as materialized (
        select
            * replace (
                -- Here the hold merely follows from the program's failure, so show the program's own message.
                case
                    when is_stopped and is_told_by_program then coalesce(words['headline'], headline)
                    else coalesce(earlier_reason, headline)
                end as headline,
                concat_ws(chr(10), evidence, 'Before that: ' || earlier_reason) as evidence,
                own_hold_code as hold_code
            )
        from with_remedy('troubles')
    ),

    worst as materialized (
        select * from causes
        qualify row_number() over (partition by dag_path order by blocked_nodes desc, node asc) = 1
    ),

    descent (dag_path, node, depth, inner_path) as (
        select dag_path, node, 1, subdag_path from causes
        where cause = 'subdag'
        union all
        select descent.dag_path, descent.node, descent.depth + 1, worst.subdag_path
        from descent
        inner join worst on descent.inner_path = worst.dag_path
        -- A DAG can name itself as a sub-DAG.
        where worst.cause = 'subdag' and descent.depth < 1000
    ),

    innermost as (
        select descent.dag_path as outer_path, descent.node as outer_node, worst.*
        from descent
        inner join worst on descent.inner_path = worst.dag_path
        qualify row_number() over (partition by descent.dag_path, descent.node order by descent.depth desc) = 1
    ),

    with_inner_cause as (
        select
            causes.* replace (
                coalesce(innermost.evidence, causes.evidence) as evidence,
                case when innermost.dag_path is null then causes.evidence_path else innermost.evidence_path end
                    as evidence_path,
                coalesce(innermost.headline, causes.headline) as headline,
                case when innermost.has_next_step is not false then causes.next_command end as next_command,
                case
                    when innermost.dag_path is null then causes.advice
                    else concat(
                        'In ', 'node ' || innermost.node || ' of ', parse_filename(innermost.dag_path), ': ',
                        innermost.finding, ' ',
                        case
                            when not innermost.has_next_step then innermost.fix || '.'
                            else concat(
                                coalesce(innermost.fix || ', then ', 'To go on, '), causes.rerun_words,
                                coalesce(': ' || causes.next_command, '.')
                            )
                        end
                    )
                end as advice
            ),
            innermost.dag_path as inner_dag_path,
            innermost.node as inner_node,
            innermost.cause as inner_cause
        from causes
        left join innermost on causes.dag_path = innermost.outer_path and causes.node = innermost.outer_node
    )

    select
        dag_path, node, cause, exit_code, exit_signal, attempts, blocked_nodes, site, execute_host, last_stage,
        cluster_id, proc_id, hold_code, kickstart_exit_code, is_abort_trigger, evidence, evidence_path, headline,
        inner_dag_path, inner_node, inner_cause, dag_status, schedd, owner, failed_at,
        concat(
            case
                when dag_status = 'succeeded' then 'The FINAL node hid this failure. '
                when is_abort_trigger then 'This triggered ABORT-DAG-ON. '
            end,
            advice
        ) as advice,
        remedy,
        next_command,
        path_machine(dag_path) as machine
    from with_inner_cause
    where is_dag_in_scope(last_line_at, schedd, owner, dag_path)
