-- Requests that are worth lowering, of which their owner has not been told. The advice is drawn from all of a batch's
-- jobs, but the jobs and hours are only those that are news.
-- layout: own
with days as materialized (
    select * from internal.daily_batches
    where day >= (pool_now() - interval 720 hour)::date
),

advised as (
    select
        owner, batch, days.day, days.jobs, days.wall_seconds, 'memory' as topic, 'lower_memory' as remedy,
        request_memory_mb as requested, advice.suggested_mb as suggested, advice.peak_memory_mb as peak,
        (requested - suggested) / 1024 as spare
    from days
    inner join internal.memory_waste as advice using (owner, batch, request_memory_mb)
    where days.is_telling and days.accounting_group is not distinct from advice.accounting_group
    union all
    select
        owner, batch, days.day, days.jobs, days.wall_seconds, 'cores' as topic, 'lower_cpus' as remedy,
        request_cpus as requested, advice.suggested_cpus as suggested, advice.peak_busy_cores as peak,
        requested - suggested as spare
    from days
    inner join internal.core_suggestions as advice using (owner, batch, request_cpus)
    where days.is_telling and days.accounting_group is not distinct from advice.accounting_group
),

-- Leave out a request that the batch has since stopped making.
candidates as ( -- noqa: ST03
    select *, day::timestamptz as news_at from advised
    qualify
        spare > 0
        and max(day) over (partition by owner, batch, topic, requested)
        = max(day) over (partition by owner, batch, topic)
)

select
    owner, topic, remedy, batch, requested,
    max(suggested) as suggested,
    max(peak) as peak,
    sum(jobs)::bigint as jobs,
    sum(spare * wall_seconds) / 3600 as spare_hours,
    -- To rank it among other topics, take 4 GiB to be worth a core.
    spare_hours / case when topic = 'memory' then 4 else 1 end as core_hours
from untold('candidates', 'notice_records')
group by owner, topic, remedy, batch, requested
having core_hours >= 10
order by core_hours desc, batch asc, requested asc
