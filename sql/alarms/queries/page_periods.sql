-- One row per suffix that gives a section of the page its own period, when the section's name ends in it. $1 and $2 are
-- the since and until that the user asked for.
-- The period of _by_day consists of whole days where possible, so that the stored daily sums can be used.
select
    unnest(['_last_night', '_by_day']) as ending,
    unnest([
        greatest(began_at + interval 1 microsecond, $1::timestamptz),
        greatest(day_start(now_at::date - 29), $1::timestamptz)
    ]) as since,
    unnest([now_at, least(day_start(now_at::date + 1) - interval 1 microsecond, $2::timestamptz)]) as until
from internal.last_night
