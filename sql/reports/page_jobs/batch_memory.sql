-- Ended jobs.
select
    schedd, cluster_id, proc_id, owner, accounting_group, batch, request_memory_mb as requested_mb, memory_usage_mb,
    wall_seconds
from job_batches
