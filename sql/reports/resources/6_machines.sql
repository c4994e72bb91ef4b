-- Machines.
select machine, resource, unit, total, in_use, detected, assigned
from machine_resources
order by machine, resource
