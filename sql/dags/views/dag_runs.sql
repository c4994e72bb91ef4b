-- One row per DAG file, as of its latest execution.
-- public: yes
-- export: whole
-- handed over: all
-- column status: succeeded, failed, aborted, removed or running.
-- column started_at: When its latest execution started.
-- column blocked_nodes: Nodes that any failure blocked. NULL without the DAG file.
-- column machine: The machine whose lake the DAG's files came from; NULL for this one.
with node_counts as (
    select
        dag_path,
        count(*) filter (where kind <> 'service') as nodes,
        count(*) filter (where status = 'done') as done_nodes,
        count(*) filter (where status = 'failed') as failed_nodes,
        count(*) filter (where status = 'blocked') as blocked_nodes
    from internal.dag_nodes
    group by dag_path
),

parents as (
    select subdag_path as dag_path, min(dag_path) as parent_dag_path from internal.dag_nodes
    where subdag_path is not null
    group by subdag_path
),

retried as (
    select *, lead(started_at) over (partition by dag_path, execution_key, node order by attempt) as next_started_at
    from internal.dagman_attempts
),

retries as (
    select dag_path, execution_key, sum(seconds_between(started_at, next_started_at))::bigint as retry_seconds
    from retried
    group by dag_path, execution_key
),

critical as (
    select dag_path, sum(node_seconds)::bigint as critical_path_seconds from internal.dag_critical_path
    group by dag_path
)

select
    dag_path,
    latest.status,
    coalesce(latest.nodes, case when latest.has_dag_file then node_counts.nodes end) as nodes,
    latest.execution as executions,
    latest.signal,
    latest.exit_status,
    coalesce(node_counts.done_nodes, 0) as done_nodes,
    coalesce(node_counts.failed_nodes, 0) as failed_nodes,
    case when latest.has_dag_file then node_counts.blocked_nodes end as blocked_nodes,
    latest.started_at,
    case when latest.status <> 'running' then latest.last_line_at end as ended_at,
    latest.last_line_at,
    critical.critical_path_seconds,
    coalesce(retries.retry_seconds, 0) as retry_seconds,
    latest.schedd,
    latest.owner,
    latest.dagman_cluster_id,
    latest.version,
    parents.parent_dag_path,
    latest.machine
from internal.dag_executions as latest
left join node_counts using (dag_path)
left join parents using (dag_path)
left join retries using (dag_path, execution_key)
left join critical using (dag_path)
where latest.is_latest and is_dag_in_scope(latest.last_line_at, latest.schedd, latest.owner, dag_path)
