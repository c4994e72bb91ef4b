-- Alarms by kind. The urgent kinds are there even at 0, so that a graph of them has no holes.
with usual (kind, urgency) as (
    values
    ('harvest', 1), ('stalled', 1), ('no_machines', 1), ('failure_rate', 1), ('failure_rate', 2), ('black_hole', 1),
    ('starved', 2)
),

counted as (
    select coalesce(kind, 'other') as kind, urgency, 1 as alarms from report.alarms
    union all
    select kind, urgency, 0 from usual
    -- Without a warehouse the alarms are unknown, so do not report them as 0.
    where (select last_run.warehouse_error is null from report.last_run)
)

select
    'alarms' as metric, 'Rows of attention; urgency 1 means act now.' as help, sum(alarms) as value, kind, urgency
from counted
group by kind, urgency
order by kind, urgency
