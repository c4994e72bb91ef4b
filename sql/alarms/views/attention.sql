-- One row per cause that needs attention this morning. Urgency 1 comes first.
-- public: yes
-- column kind: Which alarm it is, such as harvest, stalled, no_machines, failure_rate, black_hole or starved.
-- column query: SQL that lists the jobs, or the other things, behind the row.

with alarms as (
    -- all_rules has no file. It is generated as the union of the rules in sql/alarms/rules/.
    select * from internal.all_rules
    union all by name
    select * from source_alarms('internal.ingest_runs', 'internal.source_health')
)

select urgency, topic, how_many, what, detail, kind, query from alarms
