-- Logged jobs.
select schedd, cluster_id, proc_id, jobmanager, outcome, submitted_at, ended_at from counted_delays
