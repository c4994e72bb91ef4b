-- One row per load, relation and day on which that load may have changed the relation's rows. Only relations with a
-- `days from` line are here. Days are those of the warehouse's time zone.
-- column run: The last batch of that load.
-- column day: NULL stands for the rows that have no time.
-- column is_every_day: The load may have changed any day.
create table if not exists internal.changed_days (
    run bigint,
    relation varchar,
    day date,
    is_every_day boolean
)
