-- One row per batch of like jobs that ask for several cores: the same owner, batch name or program, and request. Jobs
-- that failed within seconds are left out.
-- public: yes
-- column peak_busy_cores: The most cores that one of the jobs kept busy, on average over its last attempt.
-- column suggested_cpus: That, rounded up; the request itself if a job of the batch is held for its use of cores.
-- column saved_core_hours: Core-hours that the suggested request would have freed, had the jobs taken no longer.
with held as (
    select distinct owner, batch from internal.batch_jobs
    where is_held_for_cores
),

measured as (
    select
        *,
        -- Only the last attempt's CPU time is known. With no reading of memory either, a zero means never sampled.
        case
            when last_seconds >= 60 and (cpu_seconds > 0 or (cpu_seconds = 0 and memory_usage_mb > 0))
                then cpu_seconds / last_seconds
        end as busy_cores
    from internal.batch_jobs
    -- The CPU time of a parallel job is that of one of its hosts.
    where is_telling and request_cpus > 1 and coalesce(universe not in ('parallel', 'mpi'), true)
)

select
    measured.owner,
    measured.accounting_group,
    measured.batch,
    measured.request_cpus,
    count(*) as jobs,
    count(measured.busy_cores) as measured_jobs,
    max(measured.busy_cores) as peak_busy_cores,
    case
        when count(held.batch) > 0 then measured.request_cpus
        -- One busy thread reads as a little over one core.
        else least(greatest(ceil(peak_busy_cores - 0.05), 1), measured.request_cpus)
    end as suggested_cpus,
    (measured.request_cpus - suggested_cpus) * sum(measured.wall_seconds) / 3600 as saved_core_hours
from measured
left join held on measured.owner is not distinct from held.owner and measured.batch = held.batch
group by measured.owner, measured.accounting_group, measured.batch, measured.request_cpus
-- A job that failed may have done so before its parallel part.
having count(measured.busy_cores) filter (where measured.is_success) > 0
order by saved_core_hours desc, measured.batch asc
