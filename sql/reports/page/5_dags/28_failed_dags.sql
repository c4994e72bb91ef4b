-- DAGs that went wrong, by owner. All are listed, and the owner with the most is first.
-- layout: own
with executions as materialized (
    select * from dag_executions
),

mishaps as (
    select dag_path, dagman_cluster_id, bool_or(is_latest and is_halted) as is_halted, count(crash) > 0 as has_crashed
    from executions
    group by dag_path, dagman_cluster_id
),

failed as (
    select
        runs.owner, runs.dag_path as dag, runs.failed_nodes, runs.ended_at, runs.schedd,
        case
            when runs.status not in ('succeeded', 'running') then runs.status
            when runs.dag_path in (select dag_causes.dag_path from internal.dag_causes)
                then if(runs.status = 'running', 'running; a node failed or is held', 'its FINAL node hid a failure')
            when runs.status = 'running' and mishaps.is_halted then 'halted'
            when runs.status = 'running' and mishaps.has_crashed then 'running; DAGMan has crashed'
        end as state
    from dag_runs as runs
    left join mishaps
        on runs.dag_path = mishaps.dag_path and runs.dagman_cluster_id is not distinct from mishaps.dagman_cluster_id
    where state is not null
    union all by name
    select
        dagman.owner, coalesce(dagman.batch_name, 'job ' || dagman.cluster_id) as dag, dagman.ended_at, dagman.schedd,
        'failed; its files were not read' as state
    from counted_jobs as dagman
    anti join executions
        on
            executions.status <> 'running'
            and (dagman.cluster_id <> executions.dagman_cluster_id) is not true
            and executions.started_at between dagman.submitted_at - interval 5 second and dagman.ended_at
    where dagman.is_dagman and exit_outcome(dagman.exit_code, dagman.exit_signal, dagman.success_exit_code) = 'failed'
)

select owner, dag, state, failed_nodes, ended_at as ended, schedd from failed
order by count(*) over (partition by owner) desc, owner asc, ended_at desc nulls first, dag asc, schedd asc
