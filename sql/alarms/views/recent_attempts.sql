-- One row per attempt that the alarms judge, of those that ended last night or in the week before.
-- Alarms are computed from all jobs, so the variables `schedd` and `owner` drop no rows here. They only set is_shown.
select
    *,
    ended_at > pool_now() - interval 24 hour as is_last_night,
    is_callers(schedd, owner, acct_user) as is_shown
from attempts_between(week_began_at(), pool_now())
