-- One row per resource. Efficiency is over the jobs whose use is known.
select
    resource,
    unit,
    count(*) as jobs,
    count(used) as measured_jobs,
    sum(used) as used,
    sum(requested) as requested,
    sum(allocated) as allocated,
    ratio(
        sum(used) filter (where coalesce(allocated, requested) is not null),
        sum(coalesce(allocated, requested)) filter (where used is not null)
    ) as efficiency
from resource_usage
group by resource, unit
