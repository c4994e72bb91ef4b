-- Alarms by kind. The urgent kinds are there even at 0, so that a graph of them has no holes.
with usual (kind, urgency) as (
    values
    ('harvest', 1), ('outage', 1), ('stalled', 1), ('no_machines', 1), ('failure_rate', 1), ('failure_rate', 2),
    ('black_hole', 1), ('starved', 2)
),

counted as (
    select coalesce(kind, 'other') as kind, urgency, 1 as alarms from report.alarms
    where silenced_until is null
    union all
    select kind, urgency, 0 from usual
    -- Without a warehouse the alarms are unknown, so do not report them as 0.
    where (select last_run.warehouse_error is null from report.last_run)
)

select
    'alarms' as metric, 'Alarms that are not silenced; urgency 1 means act now.' as help, sum(alarms) as value,
    kind, urgency
from counted
group by kind, urgency
union all by name
select 'silenced_alarms' as metric, 'Alarms that are silenced.' as help, count(silenced_until) as value
from report.alarms
order by metric, kind, urgency
