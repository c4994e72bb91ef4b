delete from internal.dagman_attempts
using new_executions
where
    dagman_attempts.dag_path = new_executions.dag_path and dagman_attempts.execution_key = new_executions.execution_key
