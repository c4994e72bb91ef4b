-- One row per cause that needs attention this morning. Urgency 1 comes first.
-- column kind: Which alarm it is, such as harvest, stalled, no_machines, failure_rate, black_hole or starved.
-- column query: SQL that lists the jobs, or the other things, behind the row.

-- The parameter stands for every file of sql/alarms/.
select urgency, topic, how_many, what, detail, kind, query from $alarms
