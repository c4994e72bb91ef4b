-- Sources.
-- layout: own
select source, read_at as last_read, coalesce(error, case when is_stale then 'stale' else 'ok' end) as state
from report.sources
order by is_stale desc, checked_at desc, source asc
