-- A sort key that picks a schedd's current queue, which is its snapshot with the highest key. Normally that is the
-- latest, with two exceptions. A single job's ad (`is_lone`) ranks below every full snapshot. A snapshot that a wrong
-- clock has dated after `now_at` ranks below the others, unless it marks the schedd's exclusion (`is_last`).
create macro snapshot_rank(taken_at, is_lone, is_last, now_at) as
(not is_lone, is_last or (taken_at > now_at) is not true, taken_at)
