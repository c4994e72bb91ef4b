-- One row per thing that needs attention this morning. Urgency 1 comes first.
with latest_day as (
    select max(last_line_at) - interval 24 hour as began_at from internal.dagman_executions
),

troubled_dags as (
    select dag_diagnoses.* from dag_diagnoses
    semi join dag_runs on dag_diagnoses.dag_path = dag_runs.dag_path and dag_runs.parent_dag_path is null
    where
        dag_diagnoses.dag_status = 'running' or dag_diagnoses.failed_at >= (select latest_day.began_at from latest_day)
)

select
    1 as urgency, 'ingest' as topic, 1 as how_many, 'Source is stale' as what,
    concat(source, ': ' || error) as detail
from source_health
where is_stale
union all
select 1, 'ingest', count(*), 'Gaps found in the last week', max(ingest_issues.path || ': ' || ingest_issues.reason)
from ingest_issues
left join ingest_runs using (run)
where ingest_issues.kind = 'gap' and (epoch(now()) - epoch(ingest_runs.ended_at) > 7 * 86400) is not true
having count(*) > 0
union all
select
    1, 'hosts', 1, 'Black hole: ' || execute_host,
    printf('%d of %d attempts went wrong; other hosts suggest %.1f', compared_bad, compared_attempts, expected_bad)
from host_health
where is_black_hole
union all
select
    case when dag_status = 'running' then 1 else 2 end,
    'dags',
    count(distinct dag_path),
    case dag_status
        when 'running' then 'Running DAGs with a held or failed node'
        when 'succeeded' then 'DAGs whose FINAL node hid a failure'
        else 'DAGs ' || dag_status
    end,
    array_to_string(list_sort(list_distinct(list(parse_filename(dag_path))))[:8], ', ')
    || case when count(distinct dag_path) > 8 then ' and more' else '' end
from troubled_dags
group by dag_status
union all
select 2, 'queue', sum(jobs)::bigint, 'Jobs held: ' || meaning, arg_max(example, jobs)
from hold_summary
group by meaning
union all
select
    case when is_unmatchable then 2 else 3 end,
    'queue',
    count(*),
    case when is_unmatchable then 'Idle jobs that no known slot can meet' else 'Jobs idle for long' end,
    concat(mode(owner), ', ' || mode(workflow), ': asks for too much ' || mode(lacking))
from idle_jobs
group by is_unmatchable
union all
select
    3,
    'queue',
    count(*),
    case alert
        when 'long_running' then 'Jobs running for long'
        when 'restarted' then 'Jobs restarted many times'
        when 'long_walltime' then 'Pending jobs with a long or missing wall time'
        else 'Removed jobs still in the queue'
    end,
    concat('most in ', mode(workflow))
from overview_alerts
where alert <> 'held'
group by alert
union all
select
    2, 'changes', 1, concat('Unusual ', replace(measure, '_', ' '), ' for ', dimension, ' ', label),
    printf('%g against a norm of %g', round(last_night, 2), round(norm, 2))
from nightly_changes
where is_unusual
union all
select 3, 'ingest', count(*), 'Jobs on which sources disagree', min(detail)
from disagreements
group by disagreement
