-- The rows of report.records that are of an incident. Each has its place in that table, the time of the data in which a
-- run last saw it, and a time before which no record can bear on it.
select
    rowid as place,
    *,
    case when ended_at is null then data_at else $previous_data_at::timestamptz end as last_data_at,
    least(began_at, first_data_at) - interval 192 hour as after_at
from report.records
where incident is not null
