-- One row per ending of a section's name that gives it a period of its own. The parameters are the reader's own since
-- and until. Days are whole where they can be, since the sums of those are kept.
select
    unnest(['_last_night', '_by_day']) as ending,
    unnest([
        greatest(began_at + interval 1 microsecond, $1::timestamptz),
        greatest(day_start(now_at::date - 29), $1::timestamptz)
    ]) as since,
    unnest([now_at, least(day_start(now_at::date + 1) - interval 1 microsecond, $2::timestamptz)]) as until
from internal.last_night
