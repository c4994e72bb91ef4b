-- The rows of report.records that are of an incident. Each has its place in that table, and a time before which no
-- record can bear on it.
select rowid as place, *, least(began_at, first_data_at) - interval 192 hour as after_at
from report.records
where incident is not null and state <> 'hidden'
