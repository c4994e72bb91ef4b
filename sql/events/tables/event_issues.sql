-- One row per value of an event that a load could not use. Its columns are those of the table issues.
-- write: append
with of_values as (
    select stream, position, 'value_unreadable' as code, reason from staged_event_problems
    union all
    select
        stream, position, 'date_unreadable',
        'the event''s date does not exist, or is in an unknown form; its time is NULL'
    from instants
    where is_new and event_number is not null and logged_at is null
    union all
    select
        stream,
        null,
        'year_doubtful',
        'another log has the same jobs at the same times of another year, so they count twice;'
        || ' set year for the one whose dates have none'
    from logs_in_doubtful_years
)

select 'value' as kind, streams.path, false as is_lasting, of_values.*
from of_values
inner join internal.streams using (stream)
