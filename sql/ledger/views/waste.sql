-- One row per owner, accounting group, site or day, and one for the pool: where the allocated hours went.
-- public: yes
-- export: whole
-- personal: label unless dimension in ('pool', 'site', 'day', 'execute_host')
select
    dimension,
    coalesce(label, 'unknown') as label,
    sum(columns('_hours$')),
    ratio(sum(useful_core_hours), sum(allocated_core_hours - unmeasured_core_hours)) as efficiency
from internal.daily_waste
group by dimension, daily_waste.label
