-- One row per job and resource. The last terminate or evict event speaks first, and the job's ad fills its blanks.
-- A routed or forwarded job is here once.
-- public: yes
-- dated by: ended_at
-- days from: job_records.ended_at, logged_attempts.ended_at
-- export: daily
-- column slot_seconds: Seconds for which the job's last attempt held its slot.
select * from resource_usage_of(null)
