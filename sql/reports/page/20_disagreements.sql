-- Disagreements between sources.
select count(*) as jobs, schedd, min(detail) as what, min(cluster_id || '.' || proc_id) as example
from disagreements
group by disagreement, schedd
order by jobs desc
