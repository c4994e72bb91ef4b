-- The newest reading of each DAG in this load.
create or replace temp table new_dags as
select dag_path, max(stream) as stream from staged_logs
group by dag_path
