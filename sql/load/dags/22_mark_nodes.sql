insert into dirty_nodes
select node from staged_nodes
union
select node from new_attempts
