-- Hours in slots.
-- layout: own
with labelled as (
    select
        strftime(day, '%Y-%m') as month, day, acct_group, acct_user, project, site, schedd, owner, gpu_model,
        columns('_hours$')
    from usage_daily
)

-- The parameter lists the columns to group by.
select
    columns($dimensions),
    sum(core_hours) as core_hours,
    sum(gpu_hours) as gpu_hours,
    sum(cpu_hours) as cpu_hours,
    sum(memory_gib_hours) as memory_gib_hours,
    sum(estimated_core_hours) as estimated_core_hours,
    row_number() over (order by sum(core_hours) desc) as row_rank
from labelled
group by all
order by all
