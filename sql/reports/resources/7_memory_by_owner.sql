-- Owners by the memory that they requested and did not use.
-- layout: own
select
    owner,
    sum(batches.jobs)::bigint as jobs,
    sum(batches.wasted_gib_hours) as wasted_gib_hours,
    coalesce(sum(batches.wasted_gib_hours) filter (where suggested_mb is null), 0) as unadvised_gib_hours,
    sum(batches.saved_memory_gib_hours) as saved_memory_gib_hours
from memory_waste as batches
group by owner
having sum(batches.wasted_gib_hours) > 0
order by wasted_gib_hours desc, owner asc
