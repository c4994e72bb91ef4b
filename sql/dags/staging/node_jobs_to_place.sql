-- One row per logged job of a DAG node whose DAG must be looked up again, because the job changed or a DAG's files were
-- newly read. The lookup is needed because an event log names a job's node but not its DAG.
-- write: scratch
-- runs before: node_places
with dags as (
    select dag_path from staged_readings
    union
    select dag_path from staged_moved_dags
),

named as (
    select cluster_id from internal.dagman_attempts
    semi join dags using (dag_path)
)

select job_key from outdated_timelines
where node is not null
union
select job_key from rows_of_jobs('internal.timelines', 'changed_ids') as timelines
where node is not null
union
select job_key from internal.timelines
semi join staged_logs using (log_path)
where node is not null
union
select job_key from internal.timelines
semi join named using (cluster_id)
where node is not null
union
select job_key from internal.node_places
semi join dags using (dag_path)
union
select job_key from rows_of_jobs('internal.timelines', 'staged_recomputed_ids')
where node is not null
