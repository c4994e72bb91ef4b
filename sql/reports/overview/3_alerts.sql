-- Alerts.
-- layout: own
-- rows: per alert
select *, row_number() over (partition by alert order by jobs desc, site asc, workflow asc, schedd asc) as row_rank
from overview_alert_groups
order by alert, site, workflow, schedd
