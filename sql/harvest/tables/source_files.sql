-- One row per file read.
-- write: replace by (path)
-- public: yes
-- export: whole
-- column kind: event_log, history, ads or dag.
select path, kind, records from staged_cursors
where kind not in ('schedd', 'lake')
