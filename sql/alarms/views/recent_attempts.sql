-- One row per attempt that the alarms judge, of those that ended last night or in the week before. The attempts of an
-- outage are left out, because they say nothing about a host, a site or an owner.
-- Alarms are computed from all jobs, so the variables that choose jobs drop no rows here. They only set is_shown.
select
    attempts.*,
    attempts.ended_at > pool_now() - interval 24 hour as is_last_night,
    is_callers(attempts.schedd, attempts.owner, attempts.acct_user, attempts.acct_group) as is_shown,
    -- One command can vacate a full host. So a host's evictions of one minute share a key, and weigh as one failure.
    case
        when attempts.is_failure and attempts.outcome = 'evicted'
            then hash(attempts.execute_host, epoch(attempts.ended_at)::bigint // 60)
    end as vacate
from attempts_between(week_began_at(), pool_now()) as attempts
anti join found_outages on attempts.started_at between found_outages.began_at and found_outages.last_started_at
