-- One row per batch of jobs, with a suggested memory request. A batch is the jobs with the same owner, memory request,
-- and batch name or program. Jobs that failed within seconds are left out.
-- public: yes
-- export: whole
-- column needed_memory_mb: The most memory, in MiB, that one of the jobs had when it was held or killed, or is using
--   now. Jobs of the same owner and batch name or program count here, whatever their request.
-- column jobs: Jobs in the batch.
with signs as (
    select owner, batch, needed_memory_mb from internal.daily_batches
    union all
    select owner, batch, needed_memory_mb from internal.batch_jobs
    where is_queued
),

needs as (
    select owner, batch, max(needed_memory_mb) as needed_memory_mb from signs
    group by owner, batch
),

batches as (
    select
        owner,
        accounting_group,
        batch,
        request_memory_mb,
        sum(jobs)::bigint as jobs,
        sum(measured_jobs)::bigint as measured_jobs,
        max(peak_memory_mb) as peak_memory_mb,
        sum(wall_seconds) / 3600 as hours
    from internal.daily_batches
    where is_sample
    group by all
)

select
    batches.* exclude (hours),
    -- Add 20% to the highest figure, and round up to a multiple of 128 MiB.
    (ceil(greatest(batches.peak_memory_mb, needs.needed_memory_mb) * 1.2 / 128) * 128)::bigint as suggested_memory_mb,
    greatest(batches.request_memory_mb - suggested_memory_mb, 0) / 1024 * batches.hours as saved_memory_gib_hours,
    needs.needed_memory_mb
from batches
inner join needs on batches.owner is not distinct from needs.owner and batches.batch is not distinct from needs.batch
where batches.measured_jobs > 0
order by saved_memory_gib_hours desc, batches.batch asc
