-- Root causes.
-- layout: own
select * from dag_diagnoses
-- Naming remedy makes a warehouse from before that column fail here, with the advice to rebuild.
order by dag_path asc, blocked_nodes desc, node asc, remedy asc
