insert into internal.dag_logs by name
select dag_path, log_path from staged_logs
except
select dag_path, log_path from internal.dag_logs
