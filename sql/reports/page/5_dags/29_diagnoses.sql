-- Root causes. Those of running DAGs are first, then those of the latest day.
-- layout: own
-- needs: dagman_executions
with links as (
    select * from internal.dag_links
    where dag_path in (select dag_causes.dag_path from internal.dag_causes)
),

above as (
    select dag_path, unnest(children) as node, parents as names from links
),

below as (
    select dag_path, unnest(parents) as node, children as names from links
)

select
    dag_diagnoses.*,
    greatest(count(*) over (partition by dag_path) - 3, 0) as more_causes,
    (
        select list_sort(list_distinct(flatten(list(above.names)))) from above
        where above.dag_path = dag_diagnoses.dag_path and above.node = dag_diagnoses.node
    ) as parents,
    (
        select list_sort(list_distinct(flatten(list(below.names)))) from below
        where below.dag_path = dag_diagnoses.dag_path and below.node = dag_diagnoses.node
    ) as children
from dag_diagnoses
-- Show at most three causes per DAG, so that one DAG cannot fill the page.
qualify row_number() over (partition by dag_path order by blocked_nodes desc, node asc) <= 3
order by dag_status = 'running' desc, failed_at::date desc, blocked_nodes desc, dag_path asc, node asc
