-- Disagreements between sources.
-- layout: own
select
    disagreement, schedd, count(*) as jobs, min(detail) as example,
    max_by(concat(cluster_id, '.', proc_id), (cluster_id, proc_id), 3) as example_jobs
from disagreements
group by disagreement, schedd
order by jobs desc, disagreement asc, schedd asc
