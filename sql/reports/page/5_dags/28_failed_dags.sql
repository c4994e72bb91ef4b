-- DAGs that went wrong, by owner. The owner with the most is first.
-- layout: own
-- at most: 2000
with executions as materialized (
    select * from dag_executions
),

mishaps as (
    select dag_path, dagman_cluster_id, bool_or(is_latest and is_halted) as is_halted, count(crash) > 0 as has_crashed
    from executions
    group by dag_path, dagman_cluster_id
),

dagman_jobs as materialized (
    select global_job_id, owner, batch_name, cluster_id, submitted_at, ended_at, schedd from counted_jobs
    where is_dagman and exit_outcome(exit_code, exit_signal, success_exit_code) = 'failed'
),

-- An execution whose cluster is unknown may be any job's. So each job looks under its own cluster, and under none.
were_read as (
    select dagman.global_job_id
    from (select *, unnest([cluster_id, null]) as its_cluster from dagman_jobs) as dagman
    semi join executions
        on
            dagman.its_cluster is not distinct from executions.dagman_cluster_id and executions.status <> 'running'
            and executions.started_at between dagman.submitted_at - interval 5 second and dagman.ended_at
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
    from dagman_jobs as dagman
    anti join were_read using (global_job_id)
)

select
    owner, dag, state, failed_nodes, ended_at as ended, schedd,
    count(*) over (partition by owner) as of_owner,
    row_number() over (partition by owner order by ended_at desc nulls first, dag asc, schedd asc) as row_rank
from failed
order by of_owner desc, owner asc, row_rank asc
