-- One row per cause that needs attention this morning, or at the time of the variable `until`. Urgency 1 comes first.
-- public: yes
-- column kind: Which alarm it is, such as harvest, outage, stalled, no_machines, failure_rate, black_hole or starved.
-- column query: SQL that lists the jobs, or the other things, behind the row.
-- column first_seen_at: When a run first saw it, since it last began. NULL if no run has.
-- column began_at: When its cause began, by the jobs' own times. NULL if that is unknown.
-- column state: new, worse or continuing, compared with the run before. NULL if no run had judged the pool by then.
-- column silenced_until: When its silence ends. NULL if it is not silenced.

with alarms as (  -- noqa: ST03
    -- all_rules has no file. It is generated as the union of the rules in sql/alarms/rules/.
    select * from internal.all_rules
    union all by name
    select * from source_alarms('internal.ingest_runs', 'internal.source_health')
)

select
    urgency, topic, how_many, what, detail, kind, query, alarm_id, first_seen_at, since_at as began_at, state,
    silenced_until
from with_memory('alarms', 'internal.last_said', 'internal.silence_records')
