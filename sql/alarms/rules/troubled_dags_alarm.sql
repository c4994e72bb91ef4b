-- One row per status of the DAGs that need attention. Those are DAGs that went wrong last night, and running DAGs that
-- are stuck or have a failed node. Sub-DAGs are not counted separately.
-- needs: dagman_executions
with troubles as materialized (
    select dag_path, node, dag_status, failed_at, owner, schedd, cluster_id, proc_id from dag_troubles(null)
    where is_dag_in_scope(last_line_at, schedd, owner, dag_path)
),

troubled_dags as (
    select
        troubles.dag_path,
        troubles.dag_status,
        max(troubles.owner) as owner,
        max(troubles.schedd) as schedd,
        max(node_jobs.acct_group) as acct_group,
        min(troubles.failed_at) as first_failed_at,
        max(troubles.failed_at) as last_failed_at,
        list({ 'cluster_id': troubles.cluster_id, 'proc_id': troubles.proc_id, 'schedd': troubles.schedd })
        filter (where troubles.cluster_id is not null) as jobs
    from troubles
    semi join internal.dag_runs on troubles.dag_path = dag_runs.dag_path and dag_runs.parent_dag_path is null
    left join internal.node_jobs on troubles.dag_path = node_jobs.dag_path and troubles.node = node_jobs.node
    group by troubles.dag_path, troubles.dag_status
    having troubles.dag_status = 'running' or max(troubles.failed_at) >= (
        select last_night.began_at from internal.last_night
    )
)

select
    2 as urgency,
    'dags' as topic,
    'dag' as kind,
    dag_status as subject,
    count(*) as how_many,
    min(first_failed_at) as began_at,
    -- A running DAG's trouble has no end yet.
    case when dag_status <> 'running' then max(last_failed_at) end as ended_at,
    whom_of(owner, null::varchar, acct_group, schedd, dag_path) as whom,
    case dag_status
        when 'running' then 'Running DAGs that are stuck or have a failed node'
        when 'succeeded' then 'DAGs whose FINAL node hid a failure'
        else 'DAGs ' || dag_status
    end as what,
    concat(
        some_names(list(concat(parse_filename(dag_path), ' on ' || path_machine(dag_path))), 8),
        '; of ' || nullif(some_names(list(owner), 12), '')
    ) as detail,
    concat(
        'select dag_path, node, cause, cluster_id, proc_id, headline from dag_diagnoses where dag_path in (',
        string_agg(quoted(dag_path), ', ' order by dag_path), ')'
    ) as query,
    -- The morning would else run that query to find them, and planning dag_diagnoses is slow.
    list_reverse_sort(list_distinct(flatten(list(jobs))))[:3] as examples
from troubled_dags
group by dag_status
