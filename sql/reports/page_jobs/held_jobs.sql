-- Held jobs.
select schedd, cluster_id, proc_id, owner, hold_code, hold_reason, signature(hold_reason) as signature from queued_jobs
where status = 'held'
