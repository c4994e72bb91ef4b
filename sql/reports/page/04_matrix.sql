-- Jobs by site and type (the 25 largest sites and 12 largest types; totals are of all).
with sites as (
    select section, site from overview_tables
    where job_type is null and site is not null
    qualify row_number() over (partition by section order by jobs desc, site asc) <= 25
),

types as (
    select section, job_type from overview_tables
    where site is null and job_type is not null
    qualify row_number() over (partition by section order by jobs desc, job_type asc) <= 12
)

select overview_tables.*
from overview_tables
left join sites using (section, site)
left join types using (section, job_type)
where
    (overview_tables.site is null or sites.site is not null)
    and (overview_tables.job_type is null or types.job_type is not null)
order by overview_tables.section, overview_tables.site, overview_tables.job_type
