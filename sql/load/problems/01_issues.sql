insert into internal.issues by name
select staged_problems.*, streams.path, 'value' as kind
from staged_problems
inner join internal.streams using (stream)
