-- Whether any part of a day lies in the period that the variables `since` and `until` set. A NULL day is treated as
-- in_period treats a NULL time.
create macro is_day_in_period(its_day) as (
    (getvariable('since') is null or its_day >= getvariable('since')::timestamptz::date)
    and (getvariable('until') is null or its_day <= getvariable('until')::timestamptz::date)
    or (its_day is null and (getvariable('since')::timestamptz = 'infinity') is true)
)
