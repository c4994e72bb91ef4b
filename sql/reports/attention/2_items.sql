-- Needs attention. Silenced alarms come last, and within an urgency, what is new or worse comes first.
select
    urgency, kind, topic, how_many, what, detail, query, examples, alarm_id, state, first_seen_at, since_at as began_at,
    silenced_until, silence_reason
from report.alarms
order by
    silenced_until is not null asc, urgency asc, is_of_run desc, kind = 'harvest' desc, kind = 'outage' desc,
    state = 'continuing' asc, how_many desc, what asc, detail asc
