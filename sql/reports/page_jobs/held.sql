-- Held jobs.
select schedd, cluster_id, proc_id, owner, hold_code, hold_reason from internal.counted_queue
where status = 'held'
order by all
