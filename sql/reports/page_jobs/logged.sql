-- Jobs seen in a log.
select schedd, cluster_id, proc_id, jobmanager, outcome, submit_seconds, pending_seconds, run_seconds from job_delays
order by all
