-- Jobs by site and type. The sites and types with the most jobs are first.
-- layout: own
with cells as materialized (
    select * from overview_tables
),

sites as (
    select section, site, jobs, count(*) over (partition by section) as sites from cells
    where job_type is null and site is not null
    qualify row_number() over (partition by section order by jobs desc, site asc) <= 25
),

types as (
    select section, job_type, jobs, count(*) over (partition by section) as job_types from cells
    where site is null and job_type is not null
    qualify row_number() over (partition by section order by jobs desc, job_type asc) <= 12
)

select
    cells.*,
    greatest(max(sites.sites) over (partition by section) - 25, 0) as more_sites,
    greatest(max(types.job_types) over (partition by section) - 12, 0) as more_types
from cells
left join sites using (section, site)
left join types using (section, job_type)
where (cells.site is null or sites.site is not null) and (cells.job_type is null or types.job_type is not null)
order by cells.section asc, sites.jobs desc, cells.site asc, types.jobs desc, cells.job_type asc
