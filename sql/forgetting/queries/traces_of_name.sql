-- One row if something other than an ad shows that $name is a user's: a folder, or a hold or removal in a log.
select 1 as found from internal.streams
where contains(path, '/' || $name || '/')
union all
select 1 from internal.event_copies
where contains(message, '(by user ' || $name || ')')
limit 1
