-- One row per owner, accounting group, site or day, and one for the pool: where the allocated hours went.
with keyed as (
    select
        unnest(['pool', 'owner', 'accounting_group', 'site', 'day']) as dimension,
        unnest(['all', owner, accounting_group, site, ended_at::date::varchar]) as label,
        columns('_hours$')
    from job_waste
)

select
    dimension,
    coalesce(label, 'unknown') as label,
    sum(columns('_hours$')),
    ratio(sum(useful_core_hours), sum(allocated_core_hours - unmeasured_core_hours)) as efficiency
from keyed
group by dimension, keyed.label
