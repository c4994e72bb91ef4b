-- One row per DAG that is to be forgotten. It goes by its latest execution, and is a person's if DAGMan's job was
-- theirs, or all of its nodes' jobs were. If no record tells whose it is, it is theirs if it lies in a folder of their
-- name. A sub-DAG goes with its parent.
-- column is_by_name: Whether it goes because of whose it is, rather than for its age.
with recursive latest as materialized (
    select dag_path, owner, started_at, last_line_at, status <> 'running' as has_ended, execution_key
    from internal.dag_executions
    where is_latest
    union all by name
    -- A DAG file that was found beside a log has no dagman.out.
    select path as dag_path, max(modified_at) as started_at, max(modified_at) as last_line_at, true as has_ended
    from internal.streams
    where
        form = 'dagman' and records > 0
        and path not in (select dagman_executions.dag_path from internal.dagman_executions)
        and path not in (select former_dag_paths.former_path from internal.former_dag_paths)
    group by path
),

by_nodes as (
    select node_jobs.dag_path, bool_and(covered_ids.is_by_name is true) as is_by_name
    from internal.node_jobs
    inner join internal.timelines using (job_key)
    left join covered_ids on timelines.global_job_id = covered_ids.global_job_id
    where timelines.global_job_id is not null
    group by node_jobs.dag_path
),

named as (
    select latest.dag_path from latest
    left join by_nodes using (dag_path)
    where
        by_nodes.is_by_name
        -- A copy of a forgotten DAG has no owner any more, since the events of its jobs have gone.
        or (
            latest.owner is null and by_nodes.dag_path is null
            and latest.execution_key in (select ordered_executions.execution_key from ordered_executions)
        )
        or exists (
            select 1 from ordered_names
            where
                (epoch(latest.started_at) > ordered_names.until) is not true
                and coalesce(
                    latest.owner = ordered_names.name,
                    by_nodes.dag_path is null and contains(latest.dag_path, '/' || ordered_names.name || '/')
                )
        )
    union
    select dag_nodes.subdag_path from named
    inner join internal.dag_nodes using (dag_path)
    where dag_nodes.subdag_path is not null
)

select latest.dag_path, latest.execution_key, named.dag_path is not null as is_by_name
from latest
left join named on latest.dag_path = named.dag_path
cross join ordered_age
where
    named.dag_path is not null
    or epoch(latest.last_line_at)
    < case when latest.has_ended then ordered_age.before else ordered_age.silent_before end
