delete from dag_critical_path
where dag_path in (select new_dags.dag_path from new_dags)
