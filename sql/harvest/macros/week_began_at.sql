-- The start of the period that the morning's alarms look at: the last 24 hours, and the seven days before them.
create macro week_began_at() as pool_now() - interval 192 hour
