-- One row per node of a changed DAG that is a root cause. Its place numbers it among that DAG's causes, from 0.
-- write: scratch
with troubled as (
    select * from node_states
    where
        kind <> 'service'
        and (status in ('failed', 'held') or is_abort_trigger or (status = 'removed' and dag_status = 'removed'))
),

-- A FINAL node usually fails only to pass on a failure before it.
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
