-- Whether the variables narrow by nothing but whole days of this time zone, so that sums kept by day can answer.
create macro asks_for_whole_days(its_zone) as (
    replace(current_setting('TimeZone'), 'Etc/', '') = replace(its_zone, 'Etc/', '')
    and getvariable('schedd') is null and getvariable('owner') is null and getvariable('dag') is null
    and getvariable('is_summing') is null and getvariable('undated') is null
    and (day_start(getvariable('since')::timestamptz) <> getvariable('since')::timestamptz) is not true
    and (
        day_start(getvariable('until')::timestamptz::date + 1)
        <> getvariable('until')::timestamptz + interval 1 microsecond
    ) is not true
)
