-- Sources.
-- layout: own
select * from report.sources
order by is_stale desc, checked_at desc, source asc
