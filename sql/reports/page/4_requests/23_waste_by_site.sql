-- Where the core-hours of ended jobs went, by site. The figures are the hours wasted, of
-- all hours, and the most wasted are first. Waste is idle cores, and evicted, failed or removed attempts.
-- layout: own
select
    coalesce(site, 'unknown') as label,
    count(*) as jobs,
    round(sum(idle_core_hours + evicted_core_hours + failed_core_hours), 3) as wasted_core_hours,
    round(sum(columns('_core_hours')), 3),
    max_by(
        concat(cluster_id, '.', proc_id),
        (idle_core_hours + evicted_core_hours + failed_core_hours, cluster_id, proc_id), 3
    ) as example_jobs
from job_waste
group by label
order by wasted_core_hours desc, label asc
