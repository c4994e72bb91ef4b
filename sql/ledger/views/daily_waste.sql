-- One row per day, dimension and label of the view waste, with the hours of the jobs that ended on that day.
-- write: kept by day
-- dated by: day
-- days from: attempts.job_ended_at
with summed as (
    select ended_at::date as day, owner, accounting_group, site, sum(columns('_hours$')) from internal.job_waste
    group by day, owner, accounting_group, site
),

keyed as (
    select
        day,
        unnest(['pool', 'owner', 'accounting_group', 'site', 'day']) as dimension,
        unnest(['all', owner, accounting_group, site, day::varchar]) as label,
        columns('_hours$')
    from summed
)

select day, dimension, label, sum(columns('_hours$')) from keyed
group by day, dimension, label
