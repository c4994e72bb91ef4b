-- One row per row of local_times, with the local time converted to an instant (logged_at) using only its own file.
-- When clocks go back, an hour of local times occurs twice. For those, later_at is the later of the two instants.
-- write: scratch
with zoned as (
    select
        local_times.*,
        streams.log_key,
        streams.file_key,
        case when local_times.is_utc then 'UTC' else streams.timezone end as its_zone,
        epoch_us(local_times.local_time) // 900000000 as quarter_hour
    from local_times
    inner join internal.streams using (stream)
),

quarter_hours as (
    select distinct its_zone, quarter_hour from zoned
),

-- Look up the UTC offset once per quarter of an hour, which is far cheaper than once per event.
readings as (
    select
        *,
        make_timestamp(quarter_hour * 900000000) as clock,
        timezone(its_zone, clock) as usual,
        timezone(its_zone, clock - interval 24 hour) + interval 24 hour as by_day_before,
        timezone(its_zone, clock + interval 24 hour) - interval 24 hour as by_day_after
    from quarter_hours
),

shifts as (
    select
        its_zone,
        quarter_hour,
        by_day_before < by_day_after
        and timezone(its_zone, by_day_before) = clock
        and timezone(its_zone, by_day_after) = clock as is_twice,
        epoch_us(case when is_twice then by_day_before else usual end) - epoch_us(clock) as shift,
        case when is_twice then epoch_us(by_day_after) - epoch_us(clock) end as later_shift
    from readings
),

both_readings as (
    select
        zoned.* exclude (its_zone, quarter_hour),
        make_timestamptz(epoch_us(zoned.local_time) + shifts.shift) as first_at,
        make_timestamptz(epoch_us(zoned.local_time) + shifts.later_shift) as later_at
    from zoned
    left join shifts using (its_zone, quarter_hour)
),

signs as (
    select
        stream,
        position,
        local_time::date as local_date,
        local_time < max(local_time) over (partition by stream, local_time::date order by position) - interval 1 minute
        or coalesce(abs(epoch(utc_hint) - epoch(later_at)) < 600, false) as has_gone_back
    from both_readings
    where later_at is not null
),

second_pass as (
    select stream, position, true as is_later
    from signs
    qualify bool_or(has_gone_back) over (partition by stream, local_date order by position)
)

select
    both_readings.* exclude (first_at, local_time),
    case when second_pass.is_later then both_readings.later_at else both_readings.first_at end as logged_at
from both_readings
left join second_pass using (stream, position)
