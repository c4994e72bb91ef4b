-- Held jobs.
select jobs, meaning, owners, longest_seconds, example
from hold_summary
order by jobs desc, meaning asc
