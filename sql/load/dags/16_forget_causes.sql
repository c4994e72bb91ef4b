delete from internal.dag_causes
where dag_path in (select new_dags.dag_path from new_dags)
