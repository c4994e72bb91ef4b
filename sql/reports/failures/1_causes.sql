-- Root causes, newest first.
-- layout: own
select * from dag_diagnoses
-- Naming remedy makes a warehouse from before that column fail here, with the advice to rebuild.
order by failed_at desc, dag_path asc, node asc, remedy asc
