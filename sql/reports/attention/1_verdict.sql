-- The verdict. It is calm only if nothing is urgent, and the data are whole and fresh.
with counts as (
    select
        count(*) filter (where urgency = 1 and silenced_until is null) as urgent,
        count(*) filter (where urgency = 2 and silenced_until is null) as today,
        count(*) filter (where urgency > 2 and silenced_until is null) as later,
        count(silenced_until) as silenced,
        count(*) filter (where is_of_run and silenced_until is null) as run_faults,
        count(*) filter (where kind = 'harvest' and urgency <= 2) as harvest_faults,
        coalesce(sum(how_many) filter (where kind = 'unread_files'), 0) as unread_files
    from report.alarms
),

-- A time in the past may lie before the data begin, or in a hole of them.
signs_of_life as (
    select dated_at as since_at, slot_ended_at as until_at from internal.attempts
    union all
    select submitted_at, ended_at from internal.job_records
    union all
    select snapshot_at as since_at, snapshot_at as until_at from internal.snapshot_times
    union all
    select sampled_at as since_at, sampled_at as until_at from internal.capacity_parts
),

newest as (
    select
        case
            when asks_for_the_past() then max(least(greatest(since_at, until_at), pool_now())) else pool_now()
        end as data_at
    from signs_of_life
    where asks_for_the_past() and least(since_at, until_at) <= pool_now()
),

facts as (
    select
        counts.*,
        last_run.*,
        last_run.status = 'failed' and not asks_for_the_past() as has_failed,
        newest.data_at,
        (select max(runs.ended_at) from report.runs) as harvested_at,
        (epoch(clock_now()) - epoch(data_at)) / 3600 as age_hours,
        clock_now() < now() as is_earlier,
        age_hours > thresholds.stale_hours as is_old
    from counts
    cross join report.last_run
    cross join internal.thresholds
    cross join newest
)

select
    urgent,
    today,
    later,
    data_at,
    harvested_at,
    warehouse_error is null as has_warehouse,
    harvest_faults = 0 as is_whole,
    case
        when urgent > 0 then 'urgent'
        when today > 0 then 'today'
        when data_at is null or is_old or unread_files > 0 or harvest_faults > 0 then 'unknown'
        else 'calm'
    end as level,
    case
        when has_failed and run_faults > 0 then 'The last run failed. Act now.'
        when urgent > 0 then concat('Act now on ', urgent, ' thing', case when urgent > 1 then 's' end, '.')
        when today > 0 then concat('Look at ', today, ' thing', case when today > 1 then 's' end, ' today.')
        when data_at is null then 'There is nothing to judge the pool by.'
        when silenced > 0 then concat('Nothing needs action but what is silenced (', silenced, ').')
        when is_old and is_earlier then 'No alarm, but the data are too old to say how the pool was then.'
        when is_old then 'No alarm, but the data are too old to say how the pool is now.'
        when unread_files > 0 then 'No alarm, but not everything was read.'
        when later > 0 then 'Nothing is urgent.'
        else 'Nothing needs attention.'
    end as verdict,
    coalesce(
        'The data are as of ' || strftime(data_at, '%Y-%m-%d %H:%M ') || current_setting('TimeZone') || case
            when is_old
                then concat(
                    ', which is ',
                    case
                        when age_hours < 72 then printf('%.0f hours', age_hours)
                        else printf('%.0f days', age_hours / 24)
                    end,
                    case when is_earlier then ' before the time asked for.' else ' ago.' end
                )
            else '.'
        end,
        case when asks_for_the_past() then 'The data begin after the time asked for.' end,
        'No job, queue or machine has been read.'
    ) as as_of,
    case
        when has_failed
            then concat('The run of ', strftime(ended_at, '%Y-%m-%d %H:%M'), ' published nothing new.')
        when harvested_at is null then 'No harvest is on record.'
        else concat('The harvest of ', strftime(harvested_at, '%Y-%m-%d %H:%M'), case
            when harvest_faults > 0 then ' left the data incomplete or stale, so alarms may be missing.'
            when unread_files > 0 then concat(' read every source, but not ', unread_files, ' of the jobs'' own files.')
            else ' was whole.'
        end)
    end as harvest
from facts
