-- The time by the real clock, or the variable `until` if that is earlier.
create macro clock_now() as least(now(), getvariable('until')::timestamptz)
