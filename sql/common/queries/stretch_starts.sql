-- One row per day at which to cut the chosen period, so that each stretch has about so many rows of the largest tables.
with times as (
    select epoch_us(ended_at) as moment from internal.job_records
    where in_period(ended_at)
    union all
    select epoch_us(event_at) from internal.event_copies
    where in_period(event_at)
    union all
    select epoch_us(snapshot_at) from internal.queue_records
    where in_period(snapshot_at)
),

by_hour as (
    select make_timestamptz(moment // 3600000000 * 3600000000) as hour_at, count(*) as records from times
    where moment is not null
    group by moment // 3600000000
),

counted as (
    select hour_at, sum(records) over (order by hour_at) // $rows as stretch from by_hour
)

select distinct hour_at::date as day from counted
where stretch > 0
qualify hour_at = min(hour_at) over (partition by stretch)
order by day
