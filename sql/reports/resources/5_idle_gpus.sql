-- Jobs that held a GPU and hardly used it.
select schedd, cluster_id || '.' || proc_id as job, owner, allocated, used, assigned
from resource_usage
where resource = 'gpus' and used < 0.05 * allocated
order by ended_at desc, job asc
