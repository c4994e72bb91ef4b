-- Failed transfers.
select schedd, cluster_id, proc_id, owner, direction, protocol, coalesce(endpoint, 'not recorded') as endpoint, error
from transfers
where not is_success
