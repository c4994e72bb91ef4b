-- One row per batch of jobs that ask for several cores, with a suggested request. A batch is the jobs with the same
-- owner, request, and batch name or program. Jobs that failed within seconds are left out.
-- public: yes
-- column suggested_cpus: The value of peak_busy_cores, rounded up and at most the request. If a job of the batch is
--   held for its use of cores, the request is left as it is.
-- column saved_core_hours: Core-hours that the suggested request would have freed, had the jobs taken no longer.
with days as (
    select *, bool_or(is_held_for_cores) over (partition by owner, batch) as is_any_held
    from internal.batches_with_queue
)

select
    owner,
    accounting_group,
    batch,
    request_cpus,
    sum(days.jobs)::bigint as jobs,
    sum(timed_jobs)::bigint as measured_jobs,
    max(days.peak_busy_cores) as peak_busy_cores,
    case
        when bool_or(is_any_held) then request_cpus
        else least(whole_cores(max(days.peak_busy_cores)), request_cpus)
    end as suggested_cpus,
    (request_cpus - suggested_cpus) * sum(wall_seconds) / 3600 as saved_core_hours
from days
where is_telling and request_cpus > 1 and not is_parallel
group by owner, accounting_group, batch, request_cpus
-- Require a measured job that succeeded. One that failed may have stopped before it began to use all of its cores.
having bool_or(has_timed_success)
order by saved_core_hours desc, batch asc
