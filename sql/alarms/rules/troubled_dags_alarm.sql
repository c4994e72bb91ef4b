-- One row per status of the DAGs that need attention. Those are DAGs that went wrong last night, and running DAGs that
-- are stuck or have a failed node. Sub-DAGs are not counted separately.
-- needs: dagman_executions
with troubled_dags as (
    select distinct troubles.dag_path, troubles.dag_status from dag_troubles(null) as troubles
    semi join internal.dag_runs on troubles.dag_path = dag_runs.dag_path and dag_runs.parent_dag_path is null
    where
        in_scope(troubles.last_line_at, troubles.schedd, troubles.owner, troubles.dag_path)
        and (
            troubles.dag_status = 'running'
            or troubles.failed_at >= (select last_night.began_at from internal.last_night)
        )
)

select
    2 as urgency,
    'dags' as topic,
    'dag' as kind,
    count(*) as how_many,
    case dag_status
        when 'running' then 'Running DAGs that are stuck or have a failed node'
        when 'succeeded' then 'DAGs whose FINAL node hid a failure'
        else 'DAGs ' || dag_status
    end as what,
    some_names(list(parse_filename(dag_path)), 8) as detail,
    concat(
        'select dag_path, node, cause, cluster_id, proc_id, headline from dag_diagnoses where dag_path in (',
        string_agg(quoted(dag_path), ', ' order by dag_path), ')'
    ) as query
from troubled_dags
group by dag_status
