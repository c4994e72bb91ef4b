-- How full the whole pool was, on average over its samples.
with samples as (
    select sampled_at, pool, resource, sum(total) as total, sum(in_use) as in_use
    from pool_samples
    where resource in ('cpus', 'gpus')
    group by all
)

select
    pool,
    resource,
    count(*) as samples,
    avg(total) as total,
    avg(in_use) as in_use,
    ratio(sum(samples.in_use), sum(samples.total)) as use_rate
from samples
group by pool, resource
order by pool, resource
