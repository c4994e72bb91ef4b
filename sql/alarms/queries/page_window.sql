-- The start of the period that the morning's reports cover.
select coalesce(week_began_at(), now() - interval 8 day) as since
