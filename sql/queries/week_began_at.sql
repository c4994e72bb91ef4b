-- Sets the variable that spares internal.recent_attempts the older rows.
set variable week_began_at = (select now_at - interval 192 hour from internal.last_night)
