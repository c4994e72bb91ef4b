-- Failures that recur.
select failures, dags, cause, signature, owners, last_seen_at as last_seen
from failure_signatures
where failures > 1
order by failures desc, signature asc
