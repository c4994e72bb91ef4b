insert into internal.dag_links by name
select * exclude (stream) from staged_links
semi join new_dags using (stream)
semi join new_executions using (stream)
