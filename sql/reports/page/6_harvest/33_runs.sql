-- Harvests of the last week.
-- layout: own
select
    started_at as started, case status when 'partial' then 'a source failed' else status end as status, files, ads,
    events, issues
from report.runs
where started_at > now() - interval 7 day
order by run desc
