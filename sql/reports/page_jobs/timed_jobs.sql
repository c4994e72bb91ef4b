-- Jobs that succeeded.
select schedd, cluster_id, proc_id, jobmanager, submit_seconds, pending_seconds, run_seconds from counted_delays
where outcome = 'succeeded' and not is_replanned
