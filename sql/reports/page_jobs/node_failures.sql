-- Attempts of DAG nodes that failed or were held.
select schedd, cluster_id, proc_id, dag_path, node, cause, headline from dag_attempts
where result in ('failed', 'held') and in_period(coalesce(ended_at, started_at))
order by all
