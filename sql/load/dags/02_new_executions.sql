create or replace temp table new_executions as
with newest as (
    select * from staged_executions
    qualify row_number() over (partition by dag_path, execution_key order by stream desc) = 1
),

turns as (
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
    newest.*,
    turns.* exclude (stream, execution_key, has_cycle),
    turns.has_cycle is true as has_cycle,
    case
        when turns.abort_line is not null then 'aborted'
        when turns.is_removed then 'removed'
        -- With status 3 DAGMan asks the schedd to start it again.
        when newest.exit_status is null or newest.exit_status = 3 then 'running'
        when newest.exit_status = 0 then 'succeeded'
        else 'failed'
    end as status,
    new_dags.stream is not null
    and newest.ordinal = max(newest.ordinal) over (partition by newest.stream) as is_latest
from newest
left join turns using (stream, execution_key)
left join new_dags using (dag_path, stream)
