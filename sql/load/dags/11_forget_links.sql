delete from internal.dag_links
where dag_path in (select new_dags.dag_path from new_dags)
