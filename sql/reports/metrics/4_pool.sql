-- The headline figures. What was never harvested has no series.
with queued as (
    select states.status, count(counted_queue.status) as jobs
    from (values ('running'), ('idle'), ('held')) as states (status)
    left join internal.counted_queue using (status)
    where
        exists (
            select 1 from snapshots
            where snapshots.is_current and in_period(snapshots.snapshot_at)
        )
    group by states.status
),

ended as (
    select
        count(*) as jobs,
        count(*) filter (where exit_outcome(exit_code, exit_signal, success_exit_code) = 'succeeded') as succeeded
    from counted_jobs
    cross join internal.last_night
    where not is_dagman and ended_at > last_night.began_at and ended_at <= last_night.now_at
    having exists (select 1 from jobs)
),

machines as (
    select resource, sum(total) as total, sum(in_use) as in_use from internal.capacity
    where is_current and resource in ('cpus', 'gpus')
    group by resource
)

select 'queue_jobs' as metric, 'Jobs in the latest snapshots of the queues.' as help, jobs as value, status from queued
union all by name
select
    'last_night_jobs' as metric, 'Jobs that left the queue in the last 24 hours of data.' as help,
    unnest([succeeded, jobs - succeeded]) as value, unnest(['succeeded', 'failed']) as outcome
from ended
union all by name
select 'pool_capacity' as metric, 'What the machines offer, by the latest sample.' as help, total as value, resource
from machines
union all by name
select 'pool_in_use' as metric, 'What jobs hold, by the latest sample.' as help, in_use as value, resource
from machines
order by metric, status, outcome, resource
