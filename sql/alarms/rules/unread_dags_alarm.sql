-- One row for the DAGs that failed last night and are known only from the ad of DAGMan's own job.
with executions as (
    select
        *,
        machine is not null and (machine in (select known.machine from internal.schedd_machines as known)) is true
            as has_known_schedds
    from internal.dag_executions
),

failed as materialized (
    select dagman.*, schedd_machines.readers from internal.counted_jobs as dagman
    left join internal.schedd_machines on dagman.schedd = schedd_machines.schedd
    where
        dagman.is_dagman and dagman.dagman_cluster_id is null and dagman.status = 'completed'
        and exit_outcome(dagman.exit_code, dagman.exit_signal, dagman.success_exit_code) = 'failed'
        and not is_stand_in(dagman.owner)
        and dagman.ended_at >= pool_now() - interval 24 hour
),

-- An execution whose cluster is unknown may be any job's. So each job looks under its own cluster, and under none.
were_read as (
    select dagman.global_job_id
    from (select *, unnest([cluster_id, null]) as its_cluster from failed) as dagman
    semi join executions
        on
            dagman.its_cluster is not distinct from executions.dagman_cluster_id and executions.status <> 'running'
            and executions.started_at between dagman.submitted_at - interval 5 second and dagman.ended_at
            -- Two access points can have the same cluster at the same time.
            and coalesce(
                list_contains(dagman.readers, coalesce(executions.machine, '')), not executions.has_known_schedds
            )
),

unread as (
    select * from failed
    anti join were_read using (global_job_id)
)

select
    2 as urgency,
    'dags' as topic,
    'dag' as kind,
    'unread' as subject,
    count(*) as how_many,
    min(ended_at) as began_at,
    max(ended_at) as ended_at,
    whom_of(owner, acct_user, acct_group, schedd, dag_path) as whom,
    some_jobs(cluster_id, proc_id, schedd) as examples,
    'DAGs failed whose files were not read' as what,
    concat(
        some_names(list(concat(coalesce(batch_name, 'job ' || cluster_id), ' of ' || owner, ' on ' || schedd)), 8),
        '. To see why, run condorlake diagnose on each DAG''s folder'
    ) as detail,
    concat(
        'select schedd, cluster_id, proc_id, owner, batch_name, ended_at, exit_code, exit_signal from jobs',
        ' where global_job_id in (',
        array_to_string(list_sort(max_by(quoted(global_job_id), (ended_at, global_job_id), 1000)), ', '),
        ')', case when count(*) > 1000 then ' /* the latest 1000 */' end
    ) as query
from unread
having count(*) > 0
