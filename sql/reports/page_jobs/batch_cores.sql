-- Ended jobs.
select
    schedd, cluster_id, proc_id, owner, accounting_group, batch, request_cpus as requested_cores, cpu_seconds,
    wall_seconds
from job_batches
where is_judged and (universe in ('parallel', 'mpi')) is not true
