-- Of a schedd's snapshots, the one of the highest rank is its queue. That is the latest, except that one dated after
-- now_at, by a wrong clock, displaces no other, and a lone ad displaces no whole one.
create macro snapshot_rank(taken_at, is_lone, is_last, now_at) as
(not is_lone, is_last or (taken_at > now_at) is not true, taken_at)
