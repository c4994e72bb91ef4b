-- One row per day, site and outcome: the attempts in a slot that began then, and were neither removed nor are running.
-- kept by: attempt
select coalesce(started_at, ended_at)::date as day, site, outcome, count(*) as attempts
from job_attempts
where outcome in ('succeeded', 'failed', 'evicted', 'held') and holds_a_slot(universe)
group by all
