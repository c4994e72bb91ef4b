-- The rows of own_causes, each with its DAG's status and with the columns that with_remedy needs.
create macro dag_troubles(only_dags) as table
    select
        own_causes.* exclude (owner, ended_at),
        reruns.* exclude (dag_path, owner, halt_words, halt_command, rerun_words, rerun_command),
        coalesce(own_causes.owner, reruns.owner) as owner,
        coalesce(own_causes.ended_at, reruns.last_line_at) as failed_at,
        own_causes.is_held and reruns.dag_status = 'running' and own_causes.cluster_id is not null as is_queued,
        own_causes.cluster_id::varchar as queue_id,
        'ClusterId == ' || own_causes.cluster_id as queue_condition,
        coalesce(own_causes.submit_file, 'the node''s submit description') as place,
        'the VARS line of node ' || own_causes.node as vars_place,
        case when own_causes.cause = 'halted' then reruns.halt_words else reruns.rerun_words end as rerun_words,
        case when own_causes.cause = 'halted' then reruns.halt_command else reruns.rerun_command end as rerun_command
    from own_causes(only_dags) as own_causes
    inner join internal.dag_reruns as reruns using (dag_path)
