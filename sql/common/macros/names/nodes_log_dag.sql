-- The DAG file to which a default node log belongs.
create macro nodes_log_dag(nodes_log) as
case when nodes_log like '%.nodes.log' then replace(nodes_log[:-11], '/./', '/') end
