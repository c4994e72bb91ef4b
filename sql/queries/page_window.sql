-- Eight days before now: last night, and the week that it is compared with.
select coalesce(max(now_at), now()) - interval 8 day as since from internal.last_night
