-- Jobs by jobmanager.
-- layout: own
select *, row_number() over (order by submitted desc, jobmanager asc) as row_rank
from jobmanager_summary
order by list_reverse(regexp_split_to_array(jobmanager, '[.@]'))
