-- One row per file read.
-- public: yes
-- export: in parts by run
-- export reads: read_files
-- column kind: event_log, history, ads or dag.
select path, kind, records from internal.read_files
