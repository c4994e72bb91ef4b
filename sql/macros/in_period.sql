-- Whether a time passes the variables since and until. The variable undated lets only NULL pass.
create macro in_period(happened_at) as (
    (getvariable('since') is null or happened_at >= getvariable('since')::timestamptz)
    and (getvariable('until') is null or happened_at <= getvariable('until')::timestamptz)
    and (getvariable('undated') is null or happened_at is null)
)
