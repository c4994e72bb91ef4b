-- Batches that ask for more memory than they use.
-- layout: own
select
    owner, batch, jobs, request_memory_mb as requested_mb, peak_memory_mb as peak_mb,
    suggested_memory_mb as suggested_mb, round(saved_memory_gib_hours, 1) as would_free_gib_hours
from memory_suggestions
where saved_memory_gib_hours > 0
order by would_free_gib_hours desc, owner asc, batch asc, requested_mb asc
