-- The verdict. It is calm only if nothing is urgent, and the data are whole and fresh.
with counts as (
    select
        count(*) filter (where urgency = 1) as urgent,
        count(*) filter (where urgency = 2) as today,
        count(*) filter (where urgency > 2) as later,
        count(*) filter (where kind = 'harvest' and urgency <= 2) as harvest_faults,
        coalesce(sum(how_many) filter (where kind = 'unread_files'), 0) as unread_files
    from report.alarms
),

facts as (
    select
        counts.*,
        last_run.*,
        last_night.now_at as data_at,
        (select max(runs.ended_at) from report.runs) as harvested_at,
        (epoch(now()) - epoch(data_at)) / 3600 as age_hours,
        age_hours > thresholds.stale_hours as is_old
    from counts
    cross join report.last_run
    cross join internal.thresholds
    left join internal.last_night on true
)

select
    urgent,
    today,
    later,
    data_at,
    harvested_at,
    warehouse_error is null as has_warehouse,
    case
        when urgent > 0 then 'urgent'
        when today > 0 then 'today'
        when data_at is null or is_old or unread_files > 0 then 'unknown'
        else 'calm'
    end as level,
    case
        when status = 'failed' then 'The last run failed. Act now.'
        when urgent > 0 then concat('Act now on ', urgent, ' thing', case when urgent > 1 then 's' end, '.')
        when today > 0 then concat('Look at ', today, ' thing', case when today > 1 then 's' end, ' today.')
        when data_at is null then 'There is nothing to judge the pool by.'
        when is_old then 'No alarm, but the data are too old to say how the pool is now.'
        when unread_files > 0 then 'No alarm, but not everything was read.'
        when later > 0 then 'Nothing is urgent.'
        else 'Nothing needs attention.'
    end as verdict,
    coalesce(
        'The data are as of ' || strftime(data_at, '%Y-%m-%d %H:%M ') || current_setting('TimeZone') || case
            when is_old and age_hours < 72 then printf(', which is %.0f hours ago.', age_hours)
            when is_old then printf(', which is %.0f days ago.', age_hours / 24)
            else '.'
        end,
        'No job, queue or machine has been read.'
    ) as as_of,
    case
        when status = 'failed'
            then concat('The run of ', strftime(ended_at, '%Y-%m-%d %H:%M'), ' published nothing new.')
        when harvested_at is null then 'No harvest is on record.'
        else concat('The harvest of ', strftime(harvested_at, '%Y-%m-%d %H:%M'), case
            when harvest_faults > 0 then ' left the data incomplete or stale, so alarms may be missing.'
            when unread_files > 0 then concat(' read every source, but not ', unread_files, ' of the jobs'' own files.')
            else ' was whole.'
        end)
    end as harvest
from facts
