-- Root causes.
-- layout: own
select * from dag_diagnoses
order by dag_path asc, blocked_nodes desc, node asc
