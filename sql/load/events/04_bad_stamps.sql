insert into internal.issues by name
select
    stamped.stream, stamped.position, streams.path, 'value' as kind,
    'the event''s date does not exist, or is in an unknown form; its time is NULL' as reason
from stamped
inner join internal.streams using (stream)
where stamped.is_new and stamped.logged_at is null
