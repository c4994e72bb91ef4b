-- One row per batch of jobs, with a suggested memory request. A batch is the jobs with the same owner, memory request,
-- and batch name or program. Jobs that failed within seconds are left out.
-- public: yes
-- export: whole
-- handed over: all
-- column jobs: Jobs in the batch.
-- column suggested_memory_mb: The smaller request that memory_waste advises, in MiB. Without one it is the present
--   request, raised if need be to a fifth above peak_memory_mb and needed_memory_mb.
with batches as (
    select *, 1.2 * greatest(peak_memory_mb, needed_memory_mb) as least_mb from internal.memory_waste
    where request_memory_mb is not null and measured_jobs > 0
)

select
    owner,
    accounting_group,
    batch,
    request_memory_mb,
    judged_jobs as jobs,
    measured_jobs,
    peak_memory_mb,
    case
        when least_mb > request_memory_mb then ceil(least_mb / 128) * 128
        else coalesce(suggested_mb, request_memory_mb)
    end::bigint as suggested_memory_mb,
    saved_memory_gib_hours,
    needed_memory_mb
from batches
order by saved_memory_gib_hours desc, batch asc
