-- One row per job id submitted from an address whose schedd's name has just changed, unless the id is already in
-- touched_ids.
-- write: scratch
-- runs before: schedd_addresses
select submissions.cluster_id, submissions.proc_id
from named_addresses
inner join internal.schedd_addresses using (address)
inner join internal.submissions using (address)
where named_addresses.schedd is distinct from schedd_addresses.schedd
except
select cluster_id, proc_id from touched_ids
