-- Sources.
-- layout: own
select * from source_health
order by is_stale desc, checked_at desc, source asc
