-- Jobs by site and type.
-- layout: own
-- rows: all
with sites as (
    select section, site, count(*) over (partition by section) as sites from overview_tables
    where job_type is null and site is not null
    qualify row_number() over (partition by section order by jobs desc, site asc) <= 25
),

types as (
    select section, job_type, count(*) over (partition by section) as job_types from overview_tables
    where site is null and job_type is not null
    qualify row_number() over (partition by section order by jobs desc, job_type asc) <= 12
)

select
    overview_tables.*,
    greatest(max(sites.sites) over (partition by section) - 25, 0) as more_sites,
    greatest(max(types.job_types) over (partition by section) - 12, 0) as more_types
from overview_tables
left join sites using (section, site)
left join types using (section, job_type)
where
    (overview_tables.site is null or sites.site is not null)
    and (overview_tables.job_type is null or types.job_type is not null)
order by overview_tables.section, overview_tables.site, overview_tables.job_type
