-- Batches that waste memory, but have no advice (MiB).
-- layout: own
select owner, accounting_group, batch, request_memory_mb, jobs, wasted_gib_hours, no_advice_reason from memory_waste
where suggested_mb is null and wasted_gib_hours > 0
order by wasted_gib_hours desc, owner asc, batch asc, request_memory_mb asc
