-- Batches that use far more cores than they ask for. The one that took the most beyond its slots is first.
-- layout: own
-- at most: 12
select
    owner, batch, jobs, request_cpus as requested_cores, busy_cores, suggested_cpus as suggested_cores,
    round(excess_core_hours, 1) as excess_core_hours, accounting_group
from core_overuse
order by core_overuse.excess_core_hours desc, owner asc, batch asc, requested_cores asc, accounting_group asc
