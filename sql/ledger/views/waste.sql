-- One row per owner, accounting group, site or day, and one for the pool: where the allocated hours went.
-- public: yes
-- export: whole
-- handed over: all
-- personal: label unless dimension in ('pool', 'site', 'day', 'execute_host')
with keyed as (
    select
        unnest(['pool', 'owner', 'accounting_group', 'day']) as dimension,
        unnest(['all', owner, acct_group, day::varchar]) as label,
        columns('_hours$')
    from internal.daily_waste
    where is_by_account
    union all
    select 'site' as dimension, site as label, columns('_hours$') from internal.daily_waste
    where is_by_site
)

select
    dimension,
    coalesce(label, 'unknown') as label,
    sum(columns('_hours$')),
    ratio(sum(useful_core_hours), sum(allocated_core_hours - unmeasured_core_hours)) as efficiency
from keyed
group by dimension, keyed.label
