-- Where the core-hours of ended jobs went, by site. The figures are the hours wasted, of
-- all hours, and the most wasted are first. Waste is idle cores, and evicted, failed or removed attempts.
-- layout: own
select
    coalesce(site, 'unknown') as label,
    sum(parts)::bigint as jobs,
    round(sum(idle_core_hours + evicted_core_hours + failed_core_hours), 3) as wasted_core_hours,
    round(sum(columns('_core_hours')), 3),
    job_numbers(flatten(list(worst_jobs))) as example_jobs
from internal.daily_waste as days
where is_by_site
group by all
order by wasted_core_hours desc, label asc
