-- Failures that recur. The commonest is first.
-- layout: own
-- at most: 12
-- needs: dagman_executions
select
    signature as message, failures, dags, replace(cause, '_', ' ') as cause,
    owners, last_seen_at as last_seen
from failure_signatures
where failures > 1
order by failures desc, signature asc, cause asc
