insert into internal.streams by name
select
    * exclude (is_global, head, modified_at),
    to_timestamp(modified_at) as modified_at,
    -- The rotations of the global EventLog are one log, and its header tells each file from a copy of it.
    case when is_global then 0 else stream end as log_key,
    case when is_global then head else stream::varchar end as file_key
from staged_streams
