-- One row per kind of failure across all DAGs and executions: its message with paths, ids and numbers masked.
with subdags as (
    select dag_path, node from dag_nodes
    where kind = 'subdag'
),

failures as (
    select dag_path, cause, headline, owner, schedd, execute_host, coalesce(ended_at, started_at) as failed_at
    from dag_attempts
    -- A failed sub-DAG is counted where it failed.
    anti join subdags
        on
            dag_attempts.dag_path = subdags.dag_path
            and dag_attempts.node = subdags.node
            and dag_attempts.cause like 'job%'
    where result in ('failed', 'held')
    union all by name
    select dag_path, cause, headline, owner, schedd, failed_at from dag_diagnoses
    where cause = 'dag_invalid'
)

select
    cause,
    signature(headline) as signature,
    count(*) as failures,
    count(distinct dag_path) as dags,
    list_sort(list_distinct(list(owner))) as owners,
    list_sort(list_distinct(list(execute_host))) as execute_hosts,
    min(failed_at) as first_seen_at,
    max(failed_at) as last_seen_at,
    max(headline) as example
from failures
where in_scope(failed_at, schedd, owner, dag_path)
group by all
