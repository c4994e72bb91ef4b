-- One row per schedd and address that the schedd's own ad has given.
-- write: replace by (address, schedd)
select distinct address_key(address) as address, name as schedd
from staged_schedds
where address is not null and name is not null
