-- Runs.
-- layout: own
with paths as (
    select dag_path, list(node order by step) as critical_path from dag_critical_path
    group by dag_path
)

select dag_runs.*, paths.critical_path
from dag_runs
left join paths using (dag_path)
order by dag_runs.parent_dag_path is not null, dag_path
