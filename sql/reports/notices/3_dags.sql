-- Root causes in DAGs of which their owner has not been told. Nodes that failed alike are one row.
-- layout: own
with causes as materialized (
    select * from internal.dag_diagnoses
),

-- A copy of a run's folder has the original's owner, but whoever made the copy can write in it. So a job of the owner
-- must name this very DAG.
owned as (
    select managed_dag_path as dag_path, owner from internal.timelines
    where managed_dag_path is not null
    union
    select dag_path, owner from internal.job_records
    semi join causes using (dag_path)
    union
    select dag_path, owner from internal.latest_queue
),

candidates as ( -- noqa: ST03
    select *, 'dag' as topic, dag_path as batch, failed_at as news_at from causes
    semi join owned using (dag_path, owner)
    anti join causes as outer_causes
        on causes.dag_path = outer_causes.inner_dag_path and causes.node is not distinct from outer_causes.inner_node
    where
        remedy not in ('resume', 'wait') and dag_status <> 'succeeded'
        and not (cause = 'held' and dag_status = 'running')
),

due as materialized (
    select * from untold('candidates', 'notice_records')
),

spent as (
    select schedd, cluster_id, owner, sum(cores * slot_seconds) / 3600 as core_hours from internal.attempts
    semi join due using (cluster_id)
    group by all
)

select due.*, count(*) over alike as jobs, sum(spent.core_hours) over alike as core_hours from due
left join spent using (schedd, cluster_id, owner)
window alike as (partition by due.dag_path, due.cause, due.remedy, due.exit_code, signature(due.headline))
qualify row_number() over (alike order by due.blocked_nodes desc, due.node asc) = 1
order by due.blocked_nodes desc, due.dag_path asc, due.node asc
