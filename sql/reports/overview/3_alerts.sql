-- Alerts.
-- layout: own
select * from overview_alert_groups
order by alert, site, workflow, schedd
