-- One row per execution (one start of DAGMan) whose row in dagman_executions comes from newly read files.
-- write: scratch
select * from internal.dagman_executions
semi join staged_executions using (stream, execution_key)
