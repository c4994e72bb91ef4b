-- The other jobs of an address whose name has just become known.
create or replace temp table renamed_ids as
select submissions.cluster_id, submissions.proc_id
from named_addresses
inner join internal.schedd_addresses using (address)
inner join internal.submissions using (address)
where named_addresses.schedd is distinct from schedd_addresses.schedd
except
select cluster_id, proc_id from dirty_ids
