-- One row per kind of failure across all DAGs and executions. Failures are of one kind if they have the same cause, and
-- the same message once paths, ids and numbers are masked.
-- public: yes
-- column dags: DAGs with this failure.
with subdags as (
    select dag_path, node from internal.dag_nodes
    where kind = 'subdag'
),

wanted as ( -- noqa: ST03
    select dag_path, node from internal.dagman_attempts
    -- An attempt that has not ended is dated by its start.
    where result <> 'succeeded' and (in_period(started_at) or in_period(ended_at))
),

failures as (
    select dag_path, cause, headline, owner, schedd, execute_host, coalesce(ended_at, started_at) as failed_at
    from attempts_with_evidence('wanted') as dag_attempts
    -- Leave out the node that runs a failed sub-DAG, because the failure is counted inside that sub-DAG.
    anti join subdags
        on
            dag_attempts.dag_path = subdags.dag_path
            and dag_attempts.node = subdags.node
            and dag_attempts.cause like 'job%'
    where result in ('failed', 'held')
    -- A copy of a run's folder has the same failures as the original; count each once.
    qualify
        cluster_id is null
        or row_number() over (
            partition by schedd, cluster_id, proc_id, dag_attempts.node, attempt, started_at, headline
            order by dag_attempts.dag_path
        ) = 1
    union all by name
    select
        dag_path, own_causes.cause, own_causes.headline, latest.owner, latest.schedd, latest.last_line_at as failed_at
    from own_causes(null) as own_causes
    inner join internal.dag_executions as latest using (dag_path)
    where latest.is_latest and own_causes.cause in ('dag_invalid', 'dagman_crash')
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
where is_dag_in_scope(failed_at, schedd, owner, dag_path)
group by all
