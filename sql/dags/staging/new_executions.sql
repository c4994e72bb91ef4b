-- One row per execution of which a new reading is the latest.
-- write: scratch
select * from internal.dagman_executions
semi join staged_executions using (stream, execution_key)
