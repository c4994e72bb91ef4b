-- Disagreements between sources.
-- layout: own
select
    min(detail) as what, count(*) as jobs, schedd,
    max_by(concat(cluster_id, '.', proc_id), (cluster_id, proc_id), 3) as example_jobs
from disagreements
group by disagreement, schedd
order by jobs desc, what asc, schedd asc
