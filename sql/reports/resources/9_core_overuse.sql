-- Batches that use far more cores than they ask for.
-- layout: own
select * from core_overuse
order by excess_core_hours desc, owner asc, batch asc, request_cpus asc
