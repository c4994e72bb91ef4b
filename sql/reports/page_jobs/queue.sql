-- Queued jobs.
select schedd, cluster_id, proc_id, owner, status, site, workflow, hold_reason from internal.counted_queue
order by all
