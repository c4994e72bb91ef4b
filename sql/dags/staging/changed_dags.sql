-- One row per DAG file whose dagman.out has been newly read.
-- write: scratch
select distinct dag_path from staged_readings
where has_executions
