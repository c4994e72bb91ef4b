-- One row per ending of a section's name that gives it a period of its own. The parameters are the reader's own since
-- and until. Days are whole where they can be, since the sums of those are kept.
select
    unnest(['_last_night', '_by_day']) as ending,
    unnest([
        greatest(began_at + interval 1 microsecond, $1::timestamptz),
        greatest((now_at::date - 29)::timestamptz, $1::timestamptz)
    ]) as since,
    unnest([now_at, least((now_at::date + 1)::timestamptz - interval 1 microsecond, $2::timestamptz)]) as until
from internal.last_night
