-- One row per start of DAGMan on a DAG file.
with numbered as (
    select
        *,
        row_number() over (partition by dag_path order by stream, ordinal) as execution,
        execution = count(*) over (partition by dag_path) as is_latest
    from internal.dagman_executions
),

dagman_jobs as (
    select * from internal.timelines
    where managed_dag_path is not null
    qualify row_number() over (partition by managed_dag_path, cluster_id order by first_event_at desc) = 1
)

select
    numbered.dag_path,
    numbered.execution,
    numbered.is_latest,
    -- A DAGMan that was killed writes no last line; its own job log may still tell.
    case
        when numbered.status <> 'running' then numbered.status
        when not numbered.is_latest then 'cut_off'
        when dagman_jobs.removed_at is not null then 'removed'
        when dagman_jobs.exit_code = 0 then 'succeeded'
        when dagman_jobs.terminated_at is not null then 'failed'
        else 'running'
    end as status,
    numbered.* exclude (dag_path, status, stream, ordinal, execution, is_latest),
    dagman_jobs.schedd,
    dagman_jobs.owner,
    dagman_jobs.remove_reason
from numbered
left join dagman_jobs
    on numbered.dag_path = dagman_jobs.managed_dag_path and numbered.dagman_cluster_id = dagman_jobs.cluster_id
