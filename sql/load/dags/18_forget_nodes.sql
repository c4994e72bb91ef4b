delete from dag_nodes
where dag_path in (select new_dags.dag_path from new_dags)
