-- One row per root cause in a DAG's latest execution.
with recursive causes as materialized (
    select * from internal.own_causes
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

told as (
    select
        causes.* exclude (subdag_path) replace (
            coalesce(innermost.evidence, causes.evidence) as evidence,
            coalesce(innermost.evidence_path, causes.evidence_path) as evidence_path,
            coalesce(innermost.headline, causes.headline) as headline
        ),
        innermost.dag_path as inner_dag_path,
        innermost.node as inner_node,
        innermost.cause as inner_cause
    from causes
    left join innermost on causes.dag_path = innermost.outer_path and causes.node = innermost.outer_node
)

select
    told.* exclude (owner, ended_at),
    latest.status as dag_status,
    latest.schedd,
    coalesce(told.owner, latest.owner) as owner,
    coalesce(told.ended_at, latest.last_line_at) as failed_at,
    concat(
        case
            when latest.status = 'succeeded' then 'The FINAL node hid this failure. '
            when told.is_abort_trigger then 'This triggered ABORT-DAG-ON. '
        end,
        case
            when told.cause = 'subdag' and told.inner_dag_path is not null
                then
                    concat(
                        'Fix ',
                        'node ' || told.inner_node || ' of ',
                        parse_filename(told.inner_dag_path),
                        ', then submit the outer DAG again.'
                    )
            when told.cause = 'subdag' then 'The sub-DAG''s files were not found; read its own dagman.out.'
            when told.cause = 'dag_invalid' and latest.has_cycle then 'Break the cycle in the PARENT ... CHILD lines.'
            when told.cause = 'dag_invalid' then 'DAGMan itself stopped; correct the DAG file or its options.'
            when told.cause = 'submit_failed' then 'Correct the submit description; condor_submit -dry-run checks it.'
            when told.cause = 'removed' then 'Nothing says that a job went wrong; submit the DAG again to go on.'
            when told.cause = 'held'
                then
                    concat(
                        case
                            when told.headline ilike '%memory%' then 'Raise request_memory'
                            when told.hold_code = 13 or told.headline ilike '%transfer input%'
                                then 'Provide the input file, or correct transfer_input_files'
                            when
                                told.hold_code = 12
                                or told.headline ilike '%transfer output%'
                                or told.headline ilike '%failed to send file%'
                                then 'Make the job write that file, or correct transfer_output_files'
                            else 'Remove the cause of the hold'
                        end,
                        case
                            when latest.status = 'running' then concat(', then condor_release ', told.cluster_id, '.')
                            else ', then submit the DAG again.'
                        end
                    )
            when told.cause in ('pre_script', 'post_script') and told.evidence_path is null
                then 'Run the script by hand, or keep its output with SCRIPT DEBUG.'
            when
                told.cause in ('pre_script', 'post_script')
                then 'Fix what the script reports, then submit the DAG again.'
            when
                told.exit_signal = 9 or told.exit_code = 137
                then 'It was killed, most often for memory; raise request_memory.'
            when told.exit_signal is not null then 'The program crashed; run it by hand on the same input.'
            when told.exit_code in (126, 127) then 'A command is missing or not executable on the execute host.'
            when
                told.evidence_path is null
                then 'Set error in the submit file to keep the job''s words, and run it again.'
            else 'Fix what the job reports, then submit the DAG again; finished nodes are kept.'
        end
    ) as advice
from told
inner join dag_executions as latest using (dag_path)
where latest.is_latest and in_scope(latest.last_line_at, latest.schedd, coalesce(told.owner, latest.owner), dag_path)
order by told.dag_path asc, told.blocked_nodes desc, told.node asc
