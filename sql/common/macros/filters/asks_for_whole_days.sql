-- Whether the current filters can be answered from the stored daily sums. They can if no schedd, owner, group or
-- DAG is chosen, the period consists of whole days, and the connection uses the warehouse's time zone.
create macro asks_for_whole_days() as (
    (replace(current_setting('TimeZone'), 'Etc/', '') = replace(warehouse_zone(), 'Etc/', '')) is true
    and getvariable('schedd') is null and not asks_for_own_jobs() and getvariable('dag') is null
    and (day_start(getvariable('since')::timestamptz) <> getvariable('since')::timestamptz) is not true
    and (
        day_start(getvariable('until')::timestamptz::date + 1)
        <> getvariable('until')::timestamptz + interval 1 microsecond
    ) is not true
)
