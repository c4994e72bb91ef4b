-- One row per stream of records in the lake: a file's content, a daemon's answer or a reading of a DAG run.
-- write: replace by (stream)
-- about stream: stream
-- column log_name: The path without the suffixes that rotating or packing has added.
-- column read_to: The position at which the next reading starts.
-- column run: The last run that added to it.
-- column log_key: Identifies a log; 0 for the global EventLog.
-- column file_key: The same for copies of one file of the global EventLog.
-- column first_year: The year that the settings give the stream's first date.
select
    id as stream,
    path,
    log_name,
    form,
    schedd,
    records,
    batch as run,
    length as read_to,
    to_timestamp(modified_at) as modified_at,
    timezone,
    year as first_year,
    -- The rotations of the global EventLog are one log, and its header tells each file from a copy of it.
    case when is_global then 0 else id end as log_key,
    case when is_global then head else id::varchar end as file_key
from staged_streams
