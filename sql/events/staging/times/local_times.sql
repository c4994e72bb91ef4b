-- One row per new timestamp in an event log or a dagman.out, with its year filled in. Stored events of the same log are
-- included if the new ones may correct their year, or their hour on a night when clocks go back.
-- A missing year is taken from other dates in the file if possible, and then from the year that the settings give. As a
-- last resort, it is the latest year that does not put the date after the file's modification time.
-- write: scratch
-- runs before: event_copies
with new_stamps as not materialized (
    select * from new_copies
    union all by name
    select stream, position, wall_time, is_utc from staged_dag_stamps
),

stored as (
    select
        stream, position, cluster_id, proc_id, subproc_id, event_number, wall_time, is_utc, utc_hint, submitted_from,
        content, later_at
    from internal.event_copies
    where stream in (select new_copies.stream from new_copies)
),

-- A date without a year has been given the placeholder year 1904.
yearless_streams as (
    select stream from new_stamps
    where wall_time < timestamp '1905-01-01'
    union
    select stream from stored
    where wall_time < timestamp '1905-01-01'
),

stamps as (
    select *, true as is_new from new_stamps
    union all by name
    select * exclude (later_at), false as is_new from stored
    where later_at is not null or stream in (select yearless_streams.stream from yearless_streams)
),

days as (
    select
        stream,
        position,
        wall_time,
        is_utc,
        dayofyear(make_date(1904, month(wall_time), day(wall_time))) as day_number,
        case
            when year(wall_time) > 1904 then year(wall_time)
            when month(wall_time) = 12 and month(utc_hint) = 1 then year(utc_hint) - 1
            when month(wall_time) = 1 and month(utc_hint) = 12 then year(utc_hint) + 1
            else year(utc_hint)
        end as known_year
    from stamps
    where wall_time is not null and stream in (select yearless_streams.stream from yearless_streams)
),

-- A log is written in order of time, so a date that jumps back by over a month means that a new year has begun. Around
-- midnight at New Year, events that are slightly out of order can also return to the old year.
steps as (
    select
        *,
        case
            when day_number - lag(day_number) over in_order < -31 then 1
            when day_number - lag(day_number) over in_order > 363 then -1
            else 0
        end as step
    from days
    window in_order as (partition by stream order by position)
),

turns as (
    select *, sum(step) over (partition by stream order by position)::integer as new_years
    from steps
),

evidence as (
    select
        *,
        last_value(known_year - new_years ignore nulls) over (partition by stream order by position) as own_first_year
    from turns
),

ends as (
    select
        stream,
        arg_min(own_first_year, position) as own_first_year,
        arg_max(wall_time, position) as last_time,
        arg_max(is_utc, position) as is_last_utc,
        arg_max(new_years, position) as all_new_years,
        min(new_years) filter (where day_number = 60) as new_years_at_leap_day
    from evidence
    group by stream
),

by_file_time as (
    select
        ends.*,
        streams.first_year,
        timezone(case when ends.is_last_utc then 'UTC' else streams.timezone end, streams.modified_at)
        + interval 5 minute as modified,
        year(modified) - ends.all_new_years
        - (strftime(ends.last_time, '%m%d%H%M%S') > strftime(modified, '%m%d%H%M%S'))::integer as latest_year
    from ends
    inner join internal.streams using (stream)
),

years as (
    select
        evidence.stream,
        evidence.position,
        evidence.new_years + coalesce(
            evidence.own_first_year,
            by_file_time.own_first_year,
            by_file_time.first_year,
            -- In a log with few events, a new year can show as a jump back of under a month. So a date that would
            -- otherwise lie after the file's modification time belongs to the year before.
            case
                when
                    evidence.new_years = by_file_time.all_new_years
                    and by_file_time.latest_year + evidence.new_years = year(by_file_time.modified)
                    and strftime(evidence.wall_time, '%m%d') > strftime(by_file_time.modified + interval 1 day, '%m%d')
                    and month(by_file_time.modified + interval 1 day) >= month(by_file_time.modified)
                    and evidence.day_number <> 60
                    then by_file_time.latest_year - 1
            end,
            by_file_time.latest_year - coalesce((by_file_time.latest_year + by_file_time.new_years_at_leap_day) % 4, 0)
        ) as event_year
    from evidence
    inner join by_file_time using (stream)
)

select
    stamps.*,
    case
        when stamps.wall_time >= timestamp '1905-01-01' then stamps.wall_time
        else try_cast(years.event_year || strftime(stamps.wall_time, '-%m-%d %H:%M:%S') as timestamp)
    end as local_time
from stamps
left join years using (stream, position)
