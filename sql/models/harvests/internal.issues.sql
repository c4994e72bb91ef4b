-- One row per thing that a harvest could not read or a load could not use.
-- write: append
-- forget: by (stream) in replaced_streams
with of_values as (
    select stream, position, reason from staged_problems
    union all
    select stream, position, 'the event''s date does not exist, or is in an unknown form; its time is NULL'
    from instants
    where is_new and event_number is not null and logged_at is null
    union all
    select
        stream,
        null,
        'another log has the same jobs at the same times of another year, so they count twice;'
        || ' set year for the one whose dates have none'
    from logs_in_doubtful_years
)

select kind, path, position, reason, batch as run, stream
from staged_issues
anti join replaced_streams using (stream)
union all by name
select 'value' as kind, streams.path, of_values.*
from of_values
inner join internal.streams using (stream)
