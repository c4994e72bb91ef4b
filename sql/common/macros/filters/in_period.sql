-- Whether a time lies in the period that the variables `since` and `until` set.
-- With since = 'infinity', only rows without a time pass. The export uses this to fill its file `undated`.
create macro in_period(happened_at) as (
    (getvariable('since') is null or happened_at >= getvariable('since')::timestamptz)
    and (getvariable('until') is null or happened_at <= getvariable('until')::timestamptz)
    or (happened_at is null and (getvariable('since')::timestamptz = 'infinity') is true)
)
