-- One row per execution, which is one start of DAGMan on a DAG file, as it was most recently read. A row is kept even
-- after dagman.out no longer holds that execution.
-- write: merge by (dag_path, execution_key) prefer (stream desc)
-- forget: by (dag_path) in staged_moved_dags
-- about dag: dag_path
-- follows dagman cluster: dagman_cluster_id
with turning_points as (
    select
        stream,
        execution_key,
        min(line) filter (where kind = 'abort') as abort_line,
        min(line) filter (where kind in ('abort', 'removal')) as stop_line,
        bool_or(kind = 'removal') as is_removed,
        bool_or(kind = 'cycle') as has_cycle,
        bool_or(kind = 'failure_list') as has_failure_list,
        bool_or(kind = 'final') as has_final
    from staged_steps
    group by stream, execution_key
)

select
    executions.* exclude (first_stamp, last_stamp, join_nodes, nodes),
    -- DAGMan's count includes the join nodes that it adds between many parents and many children. Leave those out.
    case
        when executions.nodes - readings.declared_nodes between 1 and readings.most_join_nodes
            then readings.declared_nodes
        else executions.nodes - executions.join_nodes
    end as nodes,
    readings.home,
    readings.submit_arguments,
    first_line.logged_at as started_at,
    last_line.logged_at as last_line_at,
    turning_points.abort_line,
    turning_points.stop_line,
    turning_points.has_cycle is true as has_cycle,
    turning_points.has_failure_list is true as has_failure_list,
    turning_points.has_final is true as has_final,
    case
        when turning_points.abort_line is not null then 'aborted'
        when turning_points.is_removed then 'removed'
        -- With status 3 DAGMan asks the schedd to start it again.
        when executions.exit_status is null or executions.exit_status = 3 then 'running'
        when executions.exit_status = 0 then 'succeeded'
        else 'failed'
    end as status
from staged_executions as executions
inner join staged_readings as readings using (stream)
left join turning_points using (stream, execution_key)
left join instants as first_line
    on executions.stream = first_line.stream and executions.first_stamp = first_line.position
left join instants as last_line on executions.stream = last_line.stream and executions.last_stamp = last_line.position
