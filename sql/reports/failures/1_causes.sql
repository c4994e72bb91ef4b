-- Root causes, newest first.
-- layout: own
select * from dag_diagnoses
order by failed_at desc, dag_path asc, node asc
