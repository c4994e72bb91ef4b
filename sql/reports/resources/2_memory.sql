-- Batches that ask for more memory than they use (MiB).
-- layout: own
select * from memory_suggestions
where saved_memory_gib_hours > 0
order by saved_memory_gib_hours desc, batch asc
