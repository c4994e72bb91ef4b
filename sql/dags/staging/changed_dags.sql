-- One row per DAG file with a new reading of its dagman.out.
-- write: scratch
select distinct dag_path from staged_readings
where has_executions
