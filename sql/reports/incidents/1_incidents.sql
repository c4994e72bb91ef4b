-- Incidents, the latest first.
-- layout: own
select * from incidents
order by began_at desc, alarm_id asc
