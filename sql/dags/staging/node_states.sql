-- One row per node of a DAG in changed_dags, with its status in the latest execution. Blocked nodes still have the
-- status waiting here; blocked_nodes finds them.
-- write: scratch
with latest as (
    select dagman_executions.*, dag_structures.has_dag_file
    from internal.dagman_executions
    semi join changed_dags using (dag_path)
    inner join internal.dag_structures using (dag_path)
    qualify row_number() over (partition by dag_path order by dagman_executions.stream desc, ordinal desc) = 1
),

declared as (
    select * from internal.declared_nodes
    semi join changed_dags using (dag_path)
),

last_attempts as (
    select
        *,
        min(started_at) over of_node as first_started_at,
        count(*) filter (where not is_only_planned) over of_node as attempts,
        bool_or(is_final) over of_node as is_final_node,
        bool_or(is_service) over of_node as is_service_node
    from internal.dagman_attempts
    semi join latest using (dag_path, execution_key)
    window of_node as (partition by dag_path, node)
    qualify attempt = max(attempt) over of_node
),

done_earlier as (
    select distinct dag_path, node, true as is_done_earlier from internal.dagman_attempts
    semi join changed_dags using (dag_path)
    anti join latest using (dag_path, execution_key)
    where result = 'succeeded'
),

joined as (
    select
        dag_path,
        node,
        coalesce(
            declared.kind,
            case
                when last_attempts.is_final_node then 'final'
                when last_attempts.is_service_node then 'service'
                when last_attempts.listed_submit_file like '%.condor.sub' then 'subdag'
                else 'job'
            end
        ) as kind,
        coalesce(declared.submit_file, last_attempts.listed_submit_file) as submit_file,
        declared.subdag_path,
        declared.is_noop,
        declared.is_premarked,
        declared.max_retries,
        coalesce(last_attempts.attempts, 0) as attempts,
        last_attempts.attempt,
        last_attempts.first_started_at as started_at,
        last_attempts.ended_at,
        case when not last_attempts.is_only_planned then last_attempts.result end as result,
        last_attempts.is_listed,
        last_attempts.cause = 'restarts' as is_restarting,
        last_attempts.is_abort_trigger
    from declared
    full join last_attempts using (dag_path, node)
)

select
    joined.* exclude (ended_at),
    latest.status as dag_status,
    latest.has_dag_file,
    case when joined.result not in ('running', 'held') then joined.ended_at end as ended_at,
    case
        when joined.result = 'succeeded' then 'done'
        when joined.result = 'interrupted' then 'removed'
        when joined.result = 'failed' and joined.kind = 'service' then 'ignored'
        -- A node whose job failed still counts as done if DAGMan itself did not treat the node as failed.
        when
            joined.result = 'failed' and not joined.is_listed and not joined.is_abort_trigger
            and latest.stop_line is null
            and (latest.has_failure_list or (latest.status = 'succeeded' and not latest.has_final))
            then 'done'
        when joined.result is not null then joined.result
        when joined.is_premarked or (latest.has_rescue and done_earlier.is_done_earlier) then 'done'
        when latest.status = 'succeeded' and not latest.has_final then 'done'
        else 'waiting'
    end as status
from joined
inner join latest using (dag_path)
left join done_earlier using (dag_path, node)
