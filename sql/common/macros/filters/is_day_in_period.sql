-- Whether any part of a day passes the variables since and until. NULL passes as it does in in_period.
create macro is_day_in_period(its_day) as (
    (getvariable('since') is null or its_day >= getvariable('since')::timestamptz::date)
    and (getvariable('until') is null or its_day <= getvariable('until')::timestamptz::date)
    or (its_day is null and (getvariable('since')::timestamptz = 'infinity') is true)
)
