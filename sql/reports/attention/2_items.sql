-- Needs attention. Silenced alarms come last, and within an urgency, what is new or worse comes first.
select
    urgency, kind, topic, how_many, what,
    -- The harvest's troubles name other people's files, and the reason for a silence can name anyone.
    case when not (topic = 'ingest' and asks_for_own_jobs()) then detail end as detail,
    case when not (topic = 'ingest' and asks_for_own_jobs()) then query end as query,
    examples, alarm_id, state, first_seen_at, since_at as began_at, silenced_until,
    case when not asks_for_own_jobs() then silence_reason end as silence_reason
from report.alarms
order by
    silenced_until is not null asc, urgency asc, is_of_run desc, kind = 'harvest' desc, kind = 'outage' desc,
    state = 'continuing' asc, how_many desc, what asc, detail asc
