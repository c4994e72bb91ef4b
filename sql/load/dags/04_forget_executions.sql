-- Executions that the file no longer holds are kept.
delete from internal.dagman_executions
using new_executions
where
    dagman_executions.dag_path = new_executions.dag_path
    and dagman_executions.execution_key = new_executions.execution_key
