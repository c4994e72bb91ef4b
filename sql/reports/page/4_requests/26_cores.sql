-- Batches that ask for more cores than they use. The one whose advice would free the most is first.
-- layout: own
-- at most: 12
select
    owner, batch, jobs, request_cpus as requested_cores, peak_busy_cores, suggested_cpus as suggested_cores,
    round(saved_core_hours, 1) as would_free_core_hours, accounting_group
from core_suggestions
where suggested_cpus < request_cpus
order by saved_core_hours desc, owner asc, batch asc, requested_cores asc, accounting_group asc
