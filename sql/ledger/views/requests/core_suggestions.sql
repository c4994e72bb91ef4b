-- One row per batch of jobs that ask for several cores, with a suggested request. A batch is the jobs with the same
-- owner, request, and batch name or program. Jobs that failed within seconds are left out.
-- public: yes
-- column peak_busy_cores: The most cores that one of the jobs kept busy, on average over its last attempt.
-- column suggested_cpus: The value of peak_busy_cores, rounded up and at most the request. If a job of the batch is
--   held for its use of cores, the request is left as it is.
-- column saved_core_hours: Core-hours that the suggested request would have freed, had the jobs taken no longer.
with held as (
    select distinct owner, batch from internal.batch_jobs
    where is_held_for_cores
),

measured as (
    select
        *,
        -- The CPU time covers only the last attempt. If it is 0 with no memory reading, the job was never measured.
        case
            when last_seconds >= 60 and (cpu_seconds > 0 or (cpu_seconds = 0 and memory_usage_mb > 0))
                then cpu_seconds / last_seconds
        end as busy_cores
    from internal.batch_jobs
    -- Leave out parallel jobs, whose CPU time covers only one of their hosts.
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
        -- A single busy thread measures slightly over one core, so allow 0.05 before rounding up.
        else least(greatest(ceil(peak_busy_cores - 0.05), 1), measured.request_cpus)
    end as suggested_cpus,
    (measured.request_cpus - suggested_cpus) * sum(measured.wall_seconds) / 3600 as saved_core_hours
from measured
left join held on measured.owner is not distinct from held.owner and measured.batch = held.batch
group by measured.owner, measured.accounting_group, measured.batch, measured.request_cpus
-- Require a measured job that succeeded. One that failed may have stopped before it began to use all of its cores.
having count(measured.busy_cores) filter (where measured.is_success) > 0
order by saved_core_hours desc, measured.batch asc
