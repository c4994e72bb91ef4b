-- Incidents. Urgent ones come before the others, and the latest is first. Each is an alarm that a run recorded, so one
-- that no run saw is missing.
-- layout: own
select
    what, urgency = 1 as is_urgent, began_at as began, ended_at as ended, jobs, owner_names as owners,
    round(lost_core_hours, 1) as lost_core_hours
from incidents
order by urgency asc, began_at desc, what asc, alarm_id asc
