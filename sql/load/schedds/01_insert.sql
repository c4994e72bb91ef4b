insert into internal.announced_schedds by name
select address_key(address) as address, name as schedd
from staged_schedds
where address is not null and name is not null
except
select address, schedd from internal.announced_schedds
