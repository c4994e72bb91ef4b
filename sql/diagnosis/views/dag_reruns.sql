-- One row per DAG file, with the instructions and shell commands that resume it after its latest execution.
with commands as (
    select
        dag_path,
        latest.status as dag_status,
        latest.schedd,
        latest.owner,
        latest.last_line_at,
        latest.has_cycle,
        latest.dagman_cluster_id,
        logged.halt,
        logged.home,
        dag_path in (
            select dag_nodes.subdag_path from internal.dag_nodes
            where dag_nodes.subdag_path is not null
        ) as is_inner,
        'rm -f ' || shell_word(local_path(dag_path) || '.halt') as unhalt,
        concat('run', ' on ' || latest.machine) as run_words,
        concat(
            'cd ' || shell_word(logged.home) || ' && ',
            'condor_submit_dag ',
            -- Without a rescue file, condor_submit_dag refuses to write over the last execution's files.
            case when not (logged.wrote_rescue or logged.has_rescue) then '-update_submit ' end,
            array_to_string(list_transform(logged.submit_arguments, lambda word: shell_word(word)), ' ')
        ) as submit,
        concat(case when logged.halt is not null then unhalt || ' && ' end, submit) as rerun,
        -- Such a command would hand DAGMan *** as a value, so it is only described.
        contains(submit, '***') as has_masks
    from internal.dag_executions as latest
    inner join internal.dagman_executions as logged using (dag_path, execution_key)
    where latest.is_latest
)

select
    dag_path, dag_status, schedd, owner, last_line_at, has_cycle,
    case
        when is_inner then 'submit the outer DAG again, once it has ended'
        else concat(
            case when dag_status = 'running' then 'once the DAG has ended, ' end,
            run_words, case when home is null then ', in the folder from which it was submitted' end,
            case when has_masks then ', with the original values in place of ***, `' || rerun || '`' end
        )
    end as rerun_words,
    case when not (is_inner or has_masks) then rerun end as rerun_command,
    case when dag_status = 'running' then run_words else rerun_words end as halt_words,
    case
        when dag_status <> 'running' then rerun_command
        when halt = 'file' then unhalt
        -- That tool has no option for the schedd.
        else
            concat(unhalt, ' && ', case when is_schedd_name(schedd) then '_condor_SCHEDD_HOST=' || schedd || ' ' end)
            || 'htcondor dag resume ' || dagman_cluster_id
    end as halt_command
from commands
