-- One row per load, subject and day of the warehouse's time zone on which that load changed something. A load that
-- begins a new edition (see internal.state) changes every day, and has no rows here.
create table if not exists internal.changed_days (
    run bigint,
    subject varchar,
    day date
)
