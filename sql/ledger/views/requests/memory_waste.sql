-- One row per batch of ended jobs, with the memory that it requested and did not use, and either a smaller request or
-- the reason why none is advised. A batch is the jobs with the same owner, memory request, and batch name or program.
-- public: yes
-- column request_memory_mb: What each job asked for, in MiB. NULL if that is missing, or is a formula over its own use.
-- column jobs: Jobs in the batch.
-- column judged_jobs: Those that did not fail within seconds. The request is judged by them.
-- column measured_jobs: Judged jobs whose use of memory is known.
-- column peak_memory_mb: The most memory that a judged job used, in MiB.
-- column wasted_gib_hours: Each job's request above its own peak, in GiB, times its hours. The slot's size stands in
--   for a request that is NULL. Jobs whose use is unknown add nothing, and if that is all of them it is NULL.
-- column suggested_mb: A smaller request with a safe margin, in MiB. NULL if none is advised.
-- column no_advice_reason: Why no smaller request is advised. NULL if one is.
with sums as (
    select
        owner,
        accounting_group,
        batch,
        request_memory_mb,
        sum(days.jobs)::bigint as jobs,
        coalesce(sum(days.jobs) filter (where is_telling), 0)::bigint as judged_jobs,
        coalesce(sum(days.measured_jobs) filter (where is_telling), 0)::bigint as measured_jobs,
        max(days.peak_memory_mb) filter (where is_telling) as peak_memory_mb,
        sum(wall_seconds) filter (where is_telling) / 3600 as judged_hours,
        sum(wasted_mb_seconds) / 1024 / 3600 as wasted_gib_hours,
        -- These two cover all of the owner's jobs of this name, whatever they requested.
        max(max(days.needed_memory_mb)) over same_name as needed_memory_mb,
        max(max(days.peak_memory_mb)) over same_name as name_peak_mb,
        max(max(days.peak_memory_mb)) over same_request as request_peak_mb
    from internal.batches_with_queue as days
    group by owner, accounting_group, batch, request_memory_mb
    window same_name as (partition by owner, batch), same_request as (partition by owner, request_memory_mb)
),

with_margin as (
    select
        *,
        -- An owner often sizes one request for the largest of several kinds of work. Until a batch has many jobs,
        -- assume that it may yet be given such work.
        case when measured_jobs < 50 then request_peak_mb end as related_peak_mb,
        greatest(
            -- The fewer jobs were measured, the likelier it is that the next one needs far more than they did.
            greatest(name_peak_mb, needed_memory_mb) * (1.2 + 3 / sqrt(nullif(measured_jobs, 0))),
            -- A few jobs that used next to nothing may be trials. One can halve the request, two cut it to a third.
            request_memory_mb / (measured_jobs + 1),
            1.2 * related_peak_mb
        ) as safe_mb,
        -- The largest request worth advising. To free less than a quarter is not worth the risk.
        floor(0.75 * request_memory_mb / 128) * 128 as most_mb
    from sums
    where jobs > 0
),

with_reason as (
    select
        *,
        case
            when request_memory_mb is null then 'The request is missing, or is a formula over the job''s own use.'
            when judged_jobs = 0 then 'No job succeeded, or ran long enough to reach its real size.'
            when measured_jobs = 0 then 'No job that succeeded or ran for long has a memory reading.'
            when safe_mb <= most_mb then null
            when most_mb < 128 then 'The request is too small to cut.'
            -- Next, the causes that no number of further jobs would remove.
            when 1.2 * peak_memory_mb >= most_mb then format('One of its jobs used {:,} MiB.', peak_memory_mb)
            when 1.2 * name_peak_mb >= most_mb then format('A job of the same name used {:,} MiB.', name_peak_mb)
            when 1.2 * needed_memory_mb >= most_mb
                then format('A job of the same name was held or killed with, or now uses, {:,} MiB.', needed_memory_mb)
            when 1.2 * related_peak_mb > most_mb
                then format(
                    'Too few jobs were measured ({:,}), and another batch of this owner and request used {:,} MiB.',
                    measured_jobs, related_peak_mb
                )
            else format(
                'Too few jobs were measured ({:,}) for a safe cut, given a peak of {:,} MiB.',
                measured_jobs, greatest(name_peak_mb, needed_memory_mb)
            )
        end as no_advice_reason
    from with_margin
)

select
    owner,
    accounting_group,
    batch,
    request_memory_mb,
    jobs,
    judged_jobs,
    measured_jobs,
    peak_memory_mb,
    needed_memory_mb,
    wasted_gib_hours,
    case when no_advice_reason is null then ceil(safe_mb / 128) * 128 end::bigint as suggested_mb,
    coalesce((request_memory_mb - suggested_mb) / 1024 * judged_hours, 0) as saved_memory_gib_hours,
    no_advice_reason
from with_reason
order by wasted_gib_hours desc nulls last, owner asc, batch asc, request_memory_mb asc
