-- One row for the DAGs that failed last night and are known only from the ad of DAGMan's own job.
with executions as (
    select
        *,
        machine is not null and (machine in (select known.machine from internal.schedd_machines as known)) is true
            as has_known_schedds
    from internal.dag_executions
),

unread as (
    select dagman.* from internal.counted_jobs as dagman
    left join internal.schedd_machines on dagman.schedd = schedd_machines.schedd
    anti join executions
        on
            executions.status <> 'running'
            and (dagman.cluster_id <> executions.dagman_cluster_id) is not true
            and executions.started_at between dagman.submitted_at - interval 5 second and dagman.ended_at
            -- Two access points can have the same cluster at the same time.
            and coalesce(
                list_contains(schedd_machines.readers, coalesce(executions.machine, '')),
                not executions.has_known_schedds
            )
    where
        dagman.is_dagman and dagman.dagman_cluster_id is null and dagman.status = 'completed'
        and exit_outcome(dagman.exit_code, dagman.exit_signal, dagman.success_exit_code) = 'failed'
        and not is_stand_in(dagman.owner)
        and dagman.ended_at >= (select last_night.began_at from internal.last_night)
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
    'DAGs failed whose files were not read' as what,
    concat(
        some_names(list(concat(coalesce(batch_name, 'job ' || cluster_id), ' of ' || owner, ' on ' || schedd)), 8),
        '. To see why, run condorlake diagnose on each DAG''s folder'
    ) as detail,
    concat(
        'select schedd, cluster_id, proc_id, owner, batch_name, ended_at, exit_code, exit_signal from jobs',
        ' where global_job_id in (', string_agg(quoted(global_job_id), ', ' order by global_job_id), ')'
    ) as query
from unread
having count(*) > 0
