-- One row per stream, which is a sequence of records in the lake that can only grow. A stream is the content of a file,
-- one answer from a daemon, or one reading of a DAG run's files.
-- write: replace by (stream)
-- about stream: stream
-- column log_name: The path without the suffixes that rotation or compression added.
-- column read_to: The position at which the next reading starts.
-- column run: The last run that added to it.
-- column log_key: Identifies a log; 0 for the global EventLog.
-- column file_key: Identifies a file. Copies of one file of the global EventLog have the same key.
-- column first_year: The year of the stream's first date, if the settings give one.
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
    -- All rotated files of the global EventLog count as one log. Two of them with the same header are copies.
    case when is_global then 0 else id end as log_key,
    case when is_global then head else id::varchar end as file_key
from staged_streams
