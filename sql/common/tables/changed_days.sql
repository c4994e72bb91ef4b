-- One row per load, relation and day whose rows that load may have changed. Only relations with a `days from` line in
-- their header are tracked. Days are in the warehouse's time zone.
-- column run: The last batch of that load.
-- column day: NULL stands for the rows that have no time.
-- column is_every_day: The load may have changed any day.
create table if not exists internal.changed_days (
    run bigint,
    relation varchar,
    day date,
    is_every_day boolean
)
