-- Batches that ask for more memory than they use. The one that wastes the most is first.
-- layout: own
-- at most: 12
select
    owner, batch, jobs, request_memory_mb as requested_mb, peak_memory_mb as peak_mb,
    round(wasted_gib_hours, 1) as wasted_gib_hours, suggested_mb,
    case when suggested_mb is not null then round(saved_memory_gib_hours, 1) end as would_free_gib_hours,
    no_advice_reason as why_no_advice, accounting_group
from memory_waste
where memory_waste.wasted_gib_hours > 0
order by memory_waste.wasted_gib_hours desc, owner asc, batch asc, requested_mb asc, accounting_group asc
