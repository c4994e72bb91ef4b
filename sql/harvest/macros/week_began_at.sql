-- The start of the time by which a morning is judged: last night, and the seven days that it is compared with.
create macro week_began_at() as pool_now() - interval 192 hour
