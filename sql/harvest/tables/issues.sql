-- One row per thing that a harvest could not read, or value of an ad that a load could not use.
-- write: append
-- forget: by (stream) in replaced_streams
-- column is_lasting: True for a condition that a later harvest may find resolved, such as an unreadable file. False for
--   a permanent loss.
select kind, code, path, position, reason, batch as run, stream, is_lasting
from staged_issues
anti join replaced_streams using (stream)
union all by name
select 'value' as kind, 'value_unreadable' as code, streams.path, false as is_lasting, staged_ad_problems.*
from staged_ad_problems
inner join internal.streams using (stream)
