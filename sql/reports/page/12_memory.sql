-- Batches that ask for far more memory than they use (MiB).
select
    coalesce(accounting_group, owner) as who, batch, jobs, request_memory_mb as requested, peak_memory_mb as peak,
    suggested_memory_mb as suggested, saved_memory_gib_hours as saves_gib_hours
from memory_suggestions
where request_memory_mb >= 2 * suggested_memory_mb
order by saves_gib_hours desc
