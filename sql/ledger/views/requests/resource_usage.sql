-- One row per job and resource. Values come from the job's last terminate or evict event, and otherwise from its ad;
-- the cores used are computed from CPU time where possible. A routed or forwarded job is counted only once.
-- public: yes
-- dated by: ended_at
-- days from: job_records.ended_at, logged_attempts.ended_at
-- export: daily
-- handed over: all
-- column slot_seconds: Seconds for which the job's last attempt held its slot.
select * from resource_usage_of(null)
