-- Incidents. The urgent ones are first, and among them the latest. They are the alarms that runs have recorded, so a
-- day that no run looked at has none.
-- layout: own
select
    what, urgency, began_at as began, ended_at as ended, jobs, owner_names as owners,
    round(lost_core_hours, 1) as lost_core_hours
from incidents
order by urgency asc, began_at desc, what asc, alarm_id asc
