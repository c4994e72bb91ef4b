-- One row per resource, summed over jobs. Efficiency counts only the jobs whose use is known, and weights each by the
-- length of its last attempt.
-- public: yes
-- column jobs: Jobs that used, requested or were given this resource.
-- column used: The sum of what the jobs used, in the row's unit.
-- column requested: The sum of what they asked for.
-- column allocated: The sum of what they were given.
with weighted as (
    select *, greatest(slot_seconds, 1) as weight from internal.resource_usage
)

select
    resource,
    unit,
    count(*) as jobs,
    count(used) as measured_jobs,
    sum(used) as used,
    sum(requested) as requested,
    sum(allocated) as allocated,
    ratio(
        sum(used * weight) filter (where coalesce(allocated, requested) is not null),
        sum(coalesce(allocated, requested) * weight) filter (where used is not null)
    ) as efficiency
from weighted
group by resource, unit
