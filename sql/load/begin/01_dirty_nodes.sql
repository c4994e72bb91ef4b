-- The names of DAG nodes whose jobs are to be worked out again at the end of this load.
create or replace temp table dirty_nodes (node varchar)
