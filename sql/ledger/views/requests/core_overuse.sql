-- One row per batch whose jobs together kept at least 1.5 times as many cores busy as they asked for. A batch is the
-- jobs with the same owner, request, and batch name or program. Where a slot had more cores than its job asked for,
-- those count instead.
-- public: yes
-- column jobs: Jobs in the batch, but for those that failed within seconds.
-- column measured_jobs: Those whose last attempt lasted a minute or more, and has a CPU time.
-- column busy_cores: The cores that a measured job kept busy: their CPU time, divided by the length of their attempts.
-- column suggested_cpus: What the batch should ask for: busy_cores, rounded up.
-- column excess_core_hours: CPU time of the measured jobs beyond that of the cores that they had, in hours.
select
    owner,
    accounting_group,
    batch,
    request_cpus,
    sum(days.jobs)::bigint as jobs,
    sum(timed_jobs)::bigint as measured_jobs,
    sum(timed_cpu_seconds) / sum(timed_seconds) as busy_cores,
    max(days.peak_busy_cores) as peak_busy_cores,
    whole_cores(busy_cores) as suggested_cpus,
    (sum(timed_cpu_seconds) - sum(timed_core_seconds)) / 3600 as excess_core_hours
from internal.daily_batches as days
where is_telling and request_cpus > 0 and not is_parallel
group by owner, accounting_group, batch, request_cpus
having sum(timed_cpu_seconds) >= 1.5 * sum(timed_core_seconds) and suggested_cpus > request_cpus
order by excess_core_hours desc, owner asc, batch asc, request_cpus asc
