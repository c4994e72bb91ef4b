-- Why jobs wait. Those that no slot would match are first, then those that have waited longest.
-- layout: own
select
    owner, workflow, count(*) as jobs, coalesce(reason, 'unknown') as reason, max(idle_seconds) as longest_seconds,
    max_by(concat(cluster_id, '.', proc_id), (cluster_id, proc_id), 3) as example_jobs
from idle_reasons
group by owner, workflow, idle_reasons.reason
order by bool_or(is_unmatchable) is true desc, longest_seconds desc, jobs desc, owner asc, workflow asc, reason asc
