-- Batches that ask for more cores than they use.
-- layout: own
select * from core_suggestions
where saved_core_hours > 0
order by saved_core_hours desc, batch asc
