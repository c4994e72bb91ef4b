-- Jobs idle for long, or asking for more than any slot has.
select count(*) as jobs, owner, workflow, lacking as too_much, max(idle_seconds) as longest_seconds
from idle_jobs
group by all
order by jobs desc, owner asc
