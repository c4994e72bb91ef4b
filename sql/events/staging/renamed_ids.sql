-- One row per other job id of an address whose schedd has just got a better name.
-- write: scratch
-- runs before: schedd_addresses
select submissions.cluster_id, submissions.proc_id
from named_addresses
inner join internal.schedd_addresses using (address)
inner join internal.submissions using (address)
where named_addresses.schedd is distinct from schedd_addresses.schedd
except
select cluster_id, proc_id from touched_ids
