-- DAGs that went wrong, by owner. All are listed, and the owner with the most is first.
-- layout: own
-- rows: all
with failed as (
    select
        owner, dag_path as dag, failed_nodes, ended_at, schedd,
        case status
            when 'running' then 'running, with a failed or held node'
            when 'succeeded' then 'its FINAL node hid a failure'
            else status
        end as status
    from dag_runs
    where
        dag_runs.status not in ('succeeded', 'running')
        or dag_path in (select dag_causes.dag_path from internal.dag_causes)
    union all by name
    select
        dagman.owner, coalesce(dagman.batch_name, 'job ' || dagman.cluster_id) as dag, dagman.ended_at, dagman.schedd,
        'failed; its files were not read' as status
    from counted_jobs as dagman
    anti join dag_executions as executions
        on
            executions.status <> 'running'
            and (dagman.cluster_id <> executions.dagman_cluster_id) is not true
            and executions.started_at between dagman.submitted_at - interval 5 second and dagman.ended_at
    where dagman.is_dagman and exit_outcome(dagman.exit_code, dagman.exit_signal, dagman.success_exit_code) = 'failed'
)

select owner, dag, status, failed_nodes, ended_at as ended, schedd from failed
order by count(*) over (partition by owner) desc, owner asc, ended_at desc nulls first, dag asc, schedd asc
