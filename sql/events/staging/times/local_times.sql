-- One row per new stamp of an event log or a dagman.out, with its year; and per stored event of the same log whose year
-- or hour the new ones may settle. A date's year is, in this order: what the file itself shows, what the settings say
-- of the file's first date, or the latest that is not after the file's time.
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

-- A date without a year is written as one of 1904.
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

-- A log only grows, so a date that falls back by over a month has passed New Year.
-- Around midnight, writers can also step back over it.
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
            -- In a sparse log, a small step back is a New Year too if the date would else lie after the file's time.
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
