-- One row per root cause of a DAG in changed_dags. A root cause is a node that failed, is held, keeps restarting,
-- aborted the DAG, or was stopped when the DAG was removed. The column place numbers a DAG's causes, from 0.
-- write: scratch
with troubled as (
    select * from node_states
    where
        kind <> 'service'
        and (
            status in ('failed', 'held') or is_restarting or is_abort_trigger
            or (status = 'removed' and dag_status = 'removed')
        )
),

-- A FINAL node usually fails only to report an earlier failure, so it counts only if there is no other cause.
roots as (
    select * from troubled
    qualify kind <> 'final' or count(*) over (partition by dag_path) = 1
)

select
    dag_path,
    node,
    attempt,
    has_dag_file,
    (row_number() over (partition by dag_path order by node) - 1)::integer as place,
    (count(*) over (partition by dag_path))::integer as causes
from roots
